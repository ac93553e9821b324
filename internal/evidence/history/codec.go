package history

import (
	"bytes"
	"encoding/gob"
)

// A Codec turns values into bytes and back, for the time that they wait in a temporary file.
type Codec[T any] struct {
	buffer  bytes.Buffer
	encoder *gob.Encoder
	decoder *gob.Decoder
}

// NewCodec returns a Codec, which decodes its own values in any order.
func NewCodec[T any]() *Codec[T] {
	c := new(Codec[T])
	c.encoder, c.decoder = gob.NewEncoder(&c.buffer), gob.NewDecoder(&c.buffer)
	// The first value of a stream describes the type. If it cannot be encoded, no later one can.
	if c.encoder.Encode(new(T)) == nil {
		_ = c.decoder.Decode(new(T))
	}
	return c
}

// Encode returns bytes that are valid until the next call.
func (c *Codec[T]) Encode(value *T) ([]byte, error) {
	c.buffer.Reset()
	err := c.encoder.Encode(value)
	return c.buffer.Bytes(), err
}

// Decode undoes Encode.
func (c *Codec[T]) Decode(encoded []byte) (*T, error) {
	c.buffer.Reset()
	c.buffer.Write(encoded)
	value := new(T)
	return value, c.decoder.Decode(value)
}
