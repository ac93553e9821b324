package plan

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"

	"github.com/robotsaudit/robotsaudit/internal/store"
)

// copyPipe stores what can be read only once. Recovery from damage, a redirect
// to a page and a resumed run all read an input again.
func (l *lister) copyPipe(ctx context.Context, name string, pipe io.Reader) (Input, error) {
	file := l.PipeFolder + "/" + rand.Text()
	w, err := l.Out.Create(ctx, file)
	if err != nil {
		return Input{}, err
	}
	defer w.Abort()
	digest := sha256.New()
	size, err := io.CopyBuffer(io.MultiWriter(w, digest), interruptible{ctx, pipe}, make([]byte, 1<<20))
	if err != nil {
		return Input{}, fmt.Errorf("copying %s: %w", name, err)
	}
	return Input{
		Name:   name,
		Entry:  store.Entry{Address: l.Out.Address(file), Size: size},
		Digest: hex.EncodeToString(digest.Sum(nil)),
	}, w.Commit()
}

// An interruptible stops waiting for a silent pipe when its context ends.
type interruptible struct {
	ctx  context.Context
	pipe io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = r.pipe.Read(p)
		done <- err
	}()
	select {
	case err := <-done:
		return n, err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
