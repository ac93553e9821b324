package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

const (
	// publishedFile lists all that any run may have published. While the folder is
	// between two results, no manifest tells which files are robotsaudit's own.
	publishedFile = plan.WorkFolder + "/published.json"
	// concurrentMoves is how many files are moved at once. On S3, a move is a copy.
	concurrentMoves = 32
)

// publish replaces whatever result the folder holds with the staged one. It can be cut off at any
// step and repeated, and _SUCCESS exists only while the result is whole. The steps are: note which
// files are ours, remove _SUCCESS, remove the stale files, move in the new files and then the
// manifest, and write _SUCCESS.
func (s *session) publish(
	ctx context.Context, c *claim, staging string, files []report.File, manifest report.File,
) error {
	if err := s.checkClaim(ctx, c); err != nil {
		return err
	}
	stale, err := s.recordPublished(ctx, files)
	if err != nil {
		return err
	}
	if err := s.withdrawSuccess(ctx, manifest); err != nil {
		return err
	}
	for _, name := range stale {
		if err := s.out.Remove(ctx, name); err != nil {
			return err
		}
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentMoves)
	for _, file := range files {
		group.Go(func() error { return s.moveIntoPlace(groupCtx, staging, file) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := s.moveIntoPlace(ctx, staging, manifest); err != nil {
		return err
	}
	// Moving takes long on S3. If another run took over meanwhile, the work folder is now its own.
	if err := s.checkClaim(ctx, c); err != nil {
		return err
	}
	if err := store.WriteFile(ctx, s.out, report.SuccessFile, nil); err != nil {
		return err
	}
	// The result is whole. Failing now would say that it is not.
	if err := s.release(ctx, c); err != nil {
		s.Progress.Notice(fmt.Sprintf("work files remain in %s: %v", s.out.Address(plan.WorkFolder), err))
	}
	return nil
}

// recordPublished adds the old and the new result's files to publishedFile. It returns the stale ones,
// which the new result does not replace.
func (s *session) recordPublished(ctx context.Context, files []report.File) (stale []string, err error) {
	// The folder is listed first, so that what another attempt moves in meanwhile is known to be ours.
	present, err := s.out.List(ctx, "")
	if err != nil {
		return nil, err
	}
	var published []string
	text, err := store.ReadFile(ctx, s.out, publishedFile)
	if err == nil {
		err = json.Unmarshal(text, &published)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", s.out.Address(publishedFile), err)
	}
	old, err := s.readManifest(ctx)
	if err != nil {
		return nil, err
	}
	if old != nil {
		for _, file := range old.Files {
			published = append(published, file.Name)
		}
	}
	if err := s.checkNoneIsForeign(ctx, files, present, published); err != nil {
		return nil, err
	}
	fresh := map[string]bool{}
	for _, file := range files {
		published = append(published, file.Name)
		fresh[file.Name] = true
	}
	slices.Sort(published)
	published = slices.Compact(published)
	if text, err = json.Marshal(published); err != nil {
		return nil, err
	}
	stale = slices.DeleteFunc(published, func(name string) bool { return fresh[name] })
	return stale, store.WriteFile(ctx, s.out, publishedFile, text)
}

// checkNoneIsForeign fails if a new file would replace one that is present and that no run has published.
func (s *session) checkNoneIsForeign(ctx context.Context, files []report.File, present, published []string) error {
	slices.Sort(published)
	for _, file := range files {
		isPresent := false
		for name := file.Name; name != "." && !isPresent; name = path.Dir(name) {
			_, isPresent = slices.BinarySearch(present, name) // A link is listed, and not what is behind it.
		}
		if _, isOurs := slices.BinarySearch(published, file.Name); isOurs || !isPresent {
			continue
		}
		if exists, err := s.out.Exists(ctx, file.Name); err != nil {
			return err
		} else if exists {
			return fmt.Errorf("%s was not written by robotsaudit, and the result has a file of that name; "+
				"move it away and repeat the command, which keeps the work done", s.out.Address(file.Name))
		}
	}
	return nil
}

// withdrawSuccess removes _SUCCESS, unless another attempt has just published this very result.
func (s *session) withdrawSuccess(ctx context.Context, manifest report.File) error {
	marked, err := s.out.Exists(ctx, report.SuccessFile)
	if err != nil || !marked || s.isInPlace(ctx, manifest) {
		return err
	}
	return s.out.Remove(ctx, report.SuccessFile)
}

func (s *session) moveIntoPlace(ctx context.Context, staging string, file report.File) error {
	err := s.out.Move(ctx, staging+"/"+file.Name, file.Name)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if s.isInPlace(ctx, file) { // An earlier attempt moved it.
		return nil
	}
	if store.IsRemote(s.Out) {
		return fmt.Errorf("%w; another run may be writing to %s; let it end, and then repeat the command. "+
			"Only if that fails too, delete %s", err, s.Out, s.out.Address(plan.WorkFolder))
	}
	return fmt.Errorf("%w; delete %s and repeat the command", err, s.out.Address(plan.WorkFolder))
}

// isInPlace reports whether the file is already published, with the same content.
func (s *session) isInPlace(ctx context.Context, file report.File) bool {
	folder := report.Folder{Name: s.Out, FS: s.client.FS(ctx, s.out)}
	return folder.Verify(file) == nil
}
