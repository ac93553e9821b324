package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/robotsaudit/robotsaudit/ingest/internal/stream"
	"github.com/robotsaudit/robotsaudit/ingest/internal/wacz"
	"github.com/robotsaudit/robotsaudit/internal/problem"
)

// maxWACZDepth allows a WACZ of WACZs.
const maxWACZDepth = 2

var errTooDeep = errors.New("it is a WACZ more than one level inside another")

// A waczReader reads the archives of a WACZ one after another.
type waczReader struct {
	pack    *wacz.Package // its Files are those still to be read
	opts    Options
	counts  *Counts
	depth   int
	start   int64
	current input
}

func openWACZ(source *stream.Source, opts Options, counts *Counts, depth int) (input, error) {
	if depth == maxWACZDepth {
		return nil, errTooDeep
	}
	pack, err := wacz.Open(source)
	if err != nil {
		return nil, err
	}
	if len(pack.Files) == 0 {
		return nil, cmp.Or(pack.Close(), unreadZip(pack.Names))
	}
	w := &waczReader{pack: pack, opts: opts, counts: counts, depth: depth}
	if opts.Piece.From > 0 {
		w.pack.Files, w.start = nil, pack.Size
	}
	w.opts.Piece = Piece{}
	return w, nil
}

func (w *waczReader) next() (*Capture, error) {
	for {
		if w.current == nil {
			if len(w.pack.Files) == 0 {
				return nil, io.EOF
			}
			file := w.pack.Files[0]
			w.pack.Files = w.pack.Files[1:]
			if err := w.open(file); err != nil {
				return nil, err
			}
		}
		c, err := w.current.next()
		if err != io.EOF { //nolint:errorlint // A failure that wraps io.EOF is not the end.
			return c, err
		}
		err = w.current.close()
		w.current = nil
		if err != nil {
			return nil, err
		}
	}
}

// open makes file the current input. Its error is a *Damage unless it is the source's own.
func (w *waczReader) open(file *wacz.File) error {
	opts := w.opts
	opts.Name += "#" + file.Name
	opts.besideHAR = file.Folder()
	source, err := file.Open()
	if err == nil {
		w.current, err = openArchive(source, opts, w.counts, w.depth+1)
	}
	// The zip's checksum costs a second reading. It is checked only if the archive has no checksums
	// of its own, or the zip has compressed it.
	if a, ok := w.current.(*archive); ok && (a.s.Codec() == nil || !file.IsStored()) {
		if err = file.Verify(); err != nil {
			a.failedZipCheck = true
			if !file.IsStored() && !errors.Is(err, wacz.ErrChecksum) {
				err = errors.Join(err, a.close())
				w.current = nil
			}
		}
	}
	if err == nil || w.pack.Err() != nil {
		return w.pack.Err()
	}
	if errors.As(err, new(*fs.PathError)) { // A temporary file failed, which is no fault of the WACZ.
		return err
	}
	detail := fmt.Sprintf("this file of the WACZ cannot be read, and its records are lost: %v", err)
	return &Damage{File: opts.Name, Offset: -1, Code: problem.BadWACZ, Detail: detail, Lost: true}
}

func (w *waczReader) span() (start, end int64) { return w.start, w.pack.Size }

func (w *waczReader) close() error {
	if w.current != nil {
		return errors.Join(w.current.close(), w.pack.Close())
	}
	return w.pack.Close()
}
