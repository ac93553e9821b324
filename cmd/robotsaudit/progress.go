package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// progress writes notices to stderr, and a bar if that is a terminal. It ignores the bar's errors,
// because a bar that cannot be drawn must not stop the work.
type progress struct {
	w        io.Writer
	quiet    bool
	terminal bool

	mu  sync.Mutex
	bar *progressbar.ProgressBar
}

func newProgress(w io.Writer, quiet bool) *progress {
	file, ok := w.(*os.File)
	return &progress{w: w, quiet: quiet, terminal: ok && !quiet && term.IsTerminal(int(file.Fd()))}
}

func (p *progress) Notice(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	if !p.quiet {
		fmt.Fprintln(p.w, "robotsaudit:", plaintext.Terminal(text))
	}
}

func (p *progress) Begin(stage string, total int64) {
	p.Close()
	if !p.terminal || total == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bar = progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(p.w), progressbar.OptionSetDescription(fmt.Sprintf("%-8s", stage)),
		progressbar.OptionShowBytes(stage == work.Scan), progressbar.OptionUseIECUnits(true),
		progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(true),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetWidth(20), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
}

func (p *progress) Advance(amount int64) {
	if !p.terminal {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Add64(amount)
	}
}

// Close takes the bar off the screen.
func (p *progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Finish()
		p.bar = nil
	}
}
