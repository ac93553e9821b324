package plan

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/sitelist"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

// SiteList returns the input that holds the list of --sites, or nil.
func (p *Plan) SiteList() *Input {
	i := slices.IndexFunc(p.Inputs, func(in Input) bool { return in.Kind == KindSiteList })
	if i < 0 {
		return nil
	}
	return &p.Inputs[i]
}

// ReadSites opens an input that is a list of sites, and gives it to read. Any error names the input.
func (in *Input) ReadSites(
	ctx context.Context, client *store.Client, columns sitelist.Columns, read func(*sitelist.Reader) error,
) error {
	columns.Quoting = in.Quoting
	object, err := client.Open(ctx, in.Entry)
	if err != nil {
		return in.Named(err)
	}
	defer object.Close() //nolint:errcheck // only read
	list, err := sitelist.NewReader(object, columns)
	if err == nil {
		err = read(list)
	}
	// A file that was replaced while it was read may seem faulty, so the change is the error to give.
	return in.Named(cmp.Or(object.Verify(), err))
}

// addSiteList adds the list of --sites, having read it through, so that a fault in it is found before any long work.
func (l *lister) addSiteList(ctx context.Context) error {
	word := l.request.Options.Sites
	if word == "" || word == SitesOfInputs {
		return nil
	}
	in, err := l.statFile(ctx, word)
	if err != nil {
		return fmt.Errorf("--sites: %w", err)
	}
	if in.Entry.IsFolder {
		return fmt.Errorf("--sites: %s is a folder; name one file that lists the sites", in.Name)
	}
	in.Role, in.Kind, in.Entry.Address = RoleSites, KindSiteList, absolute(in.Entry.Address)
	in.Quoting = l.request.Options.Quoting
	err = in.ReadSites(ctx, l.Client, sitelist.Columns{}, func(list *sitelist.Reader) error {
		return l.checkSites(in.Name, list)
	})
	if err != nil {
		return fmt.Errorf("--sites: %w", err)
	}
	if in.Digest, err = l.digestOf(ctx, in.Entry); err != nil {
		return in.Named(err)
	}
	// The file may be an audited input too, so this goes round the check for duplicates in add.
	l.inputs = append(l.inputs, in)
	return nil
}

func (l *lister) checkSites(name string, list *sitelist.Reader) error {
	if _, err := list.Next(); errors.Is(err, io.EOF) {
		return errors.New("it lists no site")
	} else if err != nil {
		return err
	}
	err := list.Each(func(sitelist.Row) error { return nil })
	if err == nil && list.Skipped > 0 {
		l.Notice(fmt.Sprintf("skipped %s of %s with no host or URL; the first is %s",
			plaintext.Count(list.Skipped, "row"), name, list.FirstSkipped))
	}
	return err
}

func (l *lister) digestOf(ctx context.Context, entry store.Entry) (string, error) {
	object, err := l.Client.Open(ctx, entry)
	if err != nil {
		return "", err
	}
	defer object.Close() //nolint:errcheck // only read
	digest := sha256.New()
	_, err = io.Copy(digest, object)
	return hex.EncodeToString(digest.Sum(nil)), cmp.Or(object.Verify(), err)
}
