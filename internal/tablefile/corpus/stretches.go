package corpus

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/robotsaudit/robotsaudit/internal/compression"
)

// A Destination is the outputs that a stretch of a file goes to.
type Destination uint8

// The destinations.
const (
	ToKept Destination = 1 << iota
	ToRemoved
	ToBoth = ToKept | ToRemoved
)

// A stretchCopier reads a stream once, and sends each stretch of it to kept, to removed or to both. Its memory
// does not depend on the length of a stretch.
type stretchCopier struct {
	ctx     context.Context
	in      *bufio.Reader
	at      int64
	stored  compression.Format // is that of the members, if they are copied as they are
	outputs [2]output
}

type output struct {
	file       io.Writer
	compressor io.WriteCloser
	hasBytes   bool
	hasEnded   bool // the compressor has ended a member, and been given nothing since
}

const copyBufferSize = 256 << 10

// newStretchCopier copies src as it is stored. With decodes, it counts and copies the uncompressed bytes instead,
// and compresses each output as src is.
func newStretchCopier(
	ctx context.Context, src io.Reader, kept, removed io.Writer, decodes bool, limits compression.Limits,
) (c *stretchCopier, err error) {
	c = &stretchCopier{ctx: ctx, in: bufio.NewReaderSize(src, copyBufferSize)}
	format := compression.None
	if decodes {
		if src, format, err = compression.NewReader(c.in, limits); err != nil {
			return nil, err
		}
		c.in = bufio.NewReaderSize(src, copyBufferSize)
	} else {
		head, _ := c.in.Peek(compression.MagicSize) // A failure comes again with the first copy.
		c.stored = compression.Detect(head)
	}
	for i, file := range [...]io.Writer{kept, removed} {
		c.outputs[i].file = file
		if c.outputs[i].compressor, err = compression.NewWriter(file, format); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// copyUpTo copies the bytes that lie before an offset. It returns io.EOF if the stream ends first.
func (c *stretchCopier) copyUpTo(end int64, to Destination) error {
	for c.at < end {
		if c.in.Buffered() == 0 {
			if _, err := c.in.Peek(1); err != nil || c.ctx.Err() != nil {
				return cmp.Or(c.ctx.Err(), err)
			}
		}
		data, _ := c.in.Peek(int(min(end-c.at, int64(c.in.Buffered()))))
		for i := range c.outputs {
			if to&(1<<i) != 0 {
				if err := c.outputs[i].write(data); err != nil {
					return err
				}
			}
		}
		_, _ = c.in.Discard(len(data)) // These bytes have been peeked.
		c.at += int64(len(data))
	}
	return nil
}

type resetter interface{ Reset(io.Writer) }

func (o *output) write(data []byte) error {
	if o.hasEnded {
		o.compressor.(resetter).Reset(o.file)
		o.hasEnded = false
	}
	o.hasBytes = true
	_, err := o.compressor.Write(data)
	return err
}

// endMember ends the gzip member or zstd frame of the outputs, so that what follows gets one of its own.
func (c *stretchCopier) endMember(of Destination) (err error) {
	for i := range c.outputs {
		o := &c.outputs[i]
		if _, hasMembers := o.compressor.(resetter); hasMembers && of&(1<<i) != 0 && !o.hasEnded {
			err = errors.Join(err, o.compressor.Close())
			o.hasEnded = true
		}
	}
	return err
}

// close ends the outputs. One with no member gets an empty one, since gzip and zstd refuse a file with no bytes.
func (c *stretchCopier) close() (err error) {
	for _, o := range c.outputs {
		if !o.hasBytes && c.stored != compression.None {
			o.compressor, err = compression.NewWriter(o.file, c.stored)
		}
		if err == nil && !o.hasEnded {
			err = o.compressor.Close()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
