package gitlog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A History is that of a file or folder, up to one commit.
type History struct {
	Folder string // is where git runs
	Name   string // is the path below Folder, with slashes, or "." for all of it
	Head   string // is the last commit
	// Shallow says that the clone lacks the earlier commits.
	Shallow bool `json:",omitempty"`
}

// Open returns the history, on the current branch, of what is or once was at an absolute path.
func Open(ctx context.Context, path string) (*History, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	folder := path
	for !isFolder(folder) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
	}
	name, err := filepath.Rel(folder, path)
	if err != nil {
		return nil, err
	}
	lines, err := output(ctx, folder, "rev-parse", "--is-shallow-repository", "--revs-only", "HEAD")
	if err != nil {
		return nil, err
	}
	if len(lines) != 2 {
		return nil, errors.New("its branch has no commit yet")
	}
	return &History{Folder: folder, Name: filepath.ToSlash(name), Head: lines[1], Shallow: lines[0] == "true"}, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// A Version is a file as one commit left it.
type Version struct {
	Path   string // is below the history's folder, and is "" if the history is that of this one file
	Commit string
	Time   time.Time
	Blob   string // names the content, and is "" if the commit deleted the file
}

// Versions visits what each first-parent commit changed, with each file's versions in order. Their times are those
// of the committer, but always rise: a version that a later commit replaced within the second, or with a clock that
// was behind, was never in force and is left out.
func (h *History) Versions(ctx context.Context, visit func(Version) error) error {
	latest := map[string]Version{}
	err := h.eachChange(ctx, func(v Version) (err error) {
		before, ok := latest[v.Path]
		if ok && v.Time.After(before.Time) {
			err = visit(before)
		} else if ok {
			v.Time = before.Time
		}
		latest[v.Path] = v
		return err
	})
	for _, path := range slices.Sorted(maps.Keys(latest)) {
		if err == nil {
			err = visit(latest[path])
		}
	}
	return err
}

// firstParents returns a line for each commit from the oldest, with the one before it, and the time of each.
func (h *History) firstParents(ctx context.Context) (pairs string, times map[string]time.Time, err error) {
	lines, err := output(ctx, h.Folder, "rev-list", "--first-parent", "--reverse", "--timestamp", h.Head, "--")
	var text strings.Builder
	times, parent := map[string]time.Time{}, ""
	for _, line := range lines {
		stamp, commit, _ := strings.Cut(line, " ")
		seconds, _ := strconv.ParseInt(stamp, 10, 64) // git prints 0 for a date that it cannot read.
		times[commit] = time.Unix(seconds, 0).UTC()
		text.WriteString(commit + parent + "\n")
		parent = " " + commit
	}
	return text.String(), times, err
}

// eachChange reads the output of diff-tree. Its fields end with a zero byte. Each is a commit's ID, or else
// ":OLDMODE NEWMODE OLDBLOB NEWBLOB STATUS" and then a path.
func (h *History) eachChange(ctx context.Context, visit func(Version) error) error {
	pairs, times, err := h.firstParents(ctx)
	if err != nil {
		return err
	}
	git := newProcess(ctx, h.Folder, "diff-tree", "--stdin", "--root", "-r", "--raw", "-z", "--no-abbrev",
		"--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules", "--relative", "--", h.Name)
	git.Stdin = strings.NewReader(pairs)
	if err := git.start(); err != nil {
		return err
	}
	var commit, change string
	for err == nil {
		var field string
		if field, err = git.out.ReadString(0); err != nil {
			break
		}
		switch field = field[:len(field)-1]; {
		case change != "":
			if v, isFile := h.versionOf(change, field); isFile {
				v.Commit, v.Time = commit, times[commit]
				err = visit(v)
			}
			change = ""
		case strings.HasPrefix(field, ":"):
			change = field
		default:
			commit = field
		}
	}
	return git.end(err)
}

// versionOf reports false for a symbolic link, whose content is only the name of another file.
func (h *History) versionOf(change, path string) (v Version, isFile bool) {
	const regularMode = "100"
	v.Path = path
	if h.Name != "." {
		v.Path = strings.TrimPrefix(strings.TrimPrefix(path, h.Name), "/")
	}
	fields := strings.Fields(change[1:])
	if len(fields) < 5 {
		return v, false
	}
	if fields[4] == "D" {
		return v, strings.HasPrefix(fields[0], regularMode)
	}
	v.Blob = fields[3]
	return v, strings.HasPrefix(fields[1], regularMode)
}

// Blobs reads the content of versions. It must be closed.
type Blobs struct {
	git      *process
	requests io.WriteCloser
}

// OpenBlobs starts to read contents.
func (h *History) OpenBlobs(ctx context.Context) (*Blobs, error) {
	git := newProcess(ctx, h.Folder, "cat-file", "--batch")
	requests, err := git.StdinPipe()
	if err != nil {
		git.cancel()
		return nil, err
	}
	return &Blobs{git, requests}, git.start()
}

// Read gives a version's content to read, which need not take all of it.
func (b *Blobs) Read(v Version, read func(io.Reader) error) error {
	var id string
	var size int64
	_, _ = io.WriteString(b.requests, v.Blob+"\n") // If git has ended, there is no answer either.
	answer, _ := b.git.out.ReadString('\n')
	if _, err := fmt.Sscanf(answer, "%s blob %d", &id, &size); err != nil {
		return fmt.Errorf("the content of commit %.12s is missing; clone again, without --filter", v.Commit)
	}
	content := &io.LimitedReader{R: b.git.out, N: size}
	failure := read(content)
	if _, err := io.CopyN(io.Discard, b.git.out, content.N+1); err != nil { // A line end follows the content.
		return fmt.Errorf("git stopped within commit %.12s; check the repository with git fsck", v.Commit)
	}
	return failure
}

// Close ends git.
func (b *Blobs) Close() { _ = b.git.end(nil) }
