package record

import (
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A SiblingWriter copies fetches into the siblings stream, which --match and a trend read.
//
// A host and its www. form lie far apart in the order of origins, and may fall to different tasks. So each
// fetch is copied under the keys of both hosts. A task then finds, under a host's own key, the fetches
// of all the origins that may stand in for that host's.
type SiblingWriter struct {
	// BySite copies each fetch once, under the key of its host without "www.". It also copies those of
	// other ports and schemes, for the reader to count.
	BySite bool
	Add    func(group []byte, order uint64, value []byte) error

	key   []byte
	value Encoder
}

// Write copies a fetch of the origin, if that can stand in for another.
func (w *SiblingWriter) Write(origin weburl.Origin, f *Fetch) error {
	// The http copy of a bare host's file adds nothing to the https one.
	if f.AnyScheme && origin.Scheme == "http" {
		return nil
	}
	if !w.BySite && (origin.Port != "" || origin.Scheme == "ftp") {
		return nil
	}
	w.value = f.Append(w.value[:0].Text(origin.Scheme).Text(origin.Host).Text(origin.Port))
	if w.BySite {
		w.key = weburl.Origin{Host: origin.Site()}.AppendHostKey(w.key[:0])
		return w.Add(w.key, f.Order(), w.value)
	}
	return EachHostKey(origin, &w.key, func(key []byte) error { return w.Add(key, f.Order(), w.value) })
}

// EachHostKey calls add with the keys of the origin's host and of its other form. It reuses the buffer.
func EachHostKey(origin weburl.Origin, buffer *[]byte, add func(key []byte) error) error {
	*buffer = origin.AppendHostKey((*buffer)[:0])
	other, hasOther := origin.WithOtherHost()
	if err := add(*buffer); err != nil || !hasOther {
		return err
	}
	*buffer = other.AppendHostKey((*buffer)[:0])
	return add(*buffer)
}

// DecodeSibling reads a record of the siblings stream. The fetch's Body is part of value.
func DecodeSibling(value []byte) (weburl.Origin, Fetch) {
	d := NewDecoder(value)
	origin := weburl.Origin{Scheme: d.Text(), Host: d.Text(), Port: d.Text()}
	return origin, DecodeFetch(d.Rest())
}
