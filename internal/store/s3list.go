package store

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/bmatcuk/doublestar/v4"
)

// walk visits the keys that start with prefix, page by page, until visit returns an error. With
// the delimiter "/" it goes no deeper than the next slash. The address of a folder, and of the
// empty object that some tools make for one, ends with a slash.
func (b *bucket) walk(ctx context.Context, prefix, delimiter string, visit func(Entry) error) error {
	// Keys are asked for URL-encoded, because XML cannot carry every character that a key can.
	input := &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &prefix, EncodingType: types.EncodingTypeUrl}
	if delimiter != "" {
		input.Delimiter = &delimiter
	}
	for {
		page, err := b.client.ListObjectsV2(ctx, input)
		if err != nil {
			return s3Error(err)
		}
		if err := b.visitPage(page, visit); err != nil || !aws.ToBool(page.IsTruncated) {
			return err
		}
		next := aws.ToString(page.NextContinuationToken)
		if next == "" || next == aws.ToString(input.ContinuationToken) {
			return errors.New("the server cut the listing short and gave no way to go on")
		}
		input.ContinuationToken = &next
	}
}

func (b *bucket) visitPage(page *s3.ListObjectsV2Output, visit func(Entry) error) (err error) {
	objects := page.Contents
	for _, folder := range page.CommonPrefixes {
		objects = append(objects, types.Object{Key: folder.Prefix})
	}
	for _, object := range objects {
		key := aws.ToString(object.Key)
		if page.EncodingType == types.EncodingTypeUrl {
			if key, err = url.QueryUnescape(key); err != nil {
				return err
			}
		}
		e := Entry{Address: b.address(key), Size: aws.ToInt64(object.Size), Version: quoteETag(object.ETag)}
		if strings.HasSuffix(key, "/") {
			e = Entry{Address: e.Address, Size: -1, IsFolder: true}
		}
		if err := visit(e); err != nil {
			return err
		}
	}
	return nil
}

func (s *s3Source) glob(ctx context.Context, address string) ([]Entry, error) {
	b, pattern, err := s.locate(ctx, address)
	if err != nil {
		return nil, withAddress(address, err)
	}
	if !doublestar.ValidatePattern(pattern) {
		return nil, describeGlobError(Redact(address), doublestar.ErrBadPattern)
	}
	matches, err := b.glob(ctx, "", pattern)
	return matches, withAddress(address, err)
}

// glob matches pattern below folder one level at a time, so that
// "segments/*/robotstxt/*" does not list each segment's other subsets.
func (b *bucket) glob(ctx context.Context, folder, pattern string) (matches []Entry, err error) {
	literal := beforeAny(pattern, globCharacters+`\`)
	level, deeper := pattern, ""
	slash := strings.IndexByte(pattern[len(literal):], '/')
	if slash >= 0 {
		level, deeper = pattern[:len(literal)+slash], pattern[len(literal)+slash+1:]
	}
	// A level that is not a valid pattern was cut at a slash inside braces, as in "{a/b,c}".
	if strings.Contains(level, "**") || !doublestar.ValidatePattern(level) {
		return b.globAnyDepth(ctx, folder, literal, pattern)
	}
	err = b.walk(ctx, folder+literal, "/", func(e Entry) error {
		e.Address = strings.TrimSuffix(e.Address, "/")
		name, below := strings.CutPrefix(e.Address, b.address(folder))
		switch {
		case !below || len(name) < len(literal) || !doublestar.MatchUnvalidated(level, name):
		case slash < 0 || e.IsFolder && deeper == "":
			matches = append(matches, e)
		case e.IsFolder:
			more, err := b.glob(ctx, folder+name+"/", deeper)
			matches = append(matches, more...)
			return err
		}
		return nil
	})
	return matches, err
}

// parentKey returns the part of key before its last slash, or "" if it has none.
func parentKey(key string) string { return key[:max(0, strings.LastIndexByte(key, '/'))] }

// globAnyDepth matches pattern, which starts with literal, against every key
// below folder and every folder that those keys imply.
func (b *bucket) globAnyDepth(ctx context.Context, folder, literal, pattern string) (matches []Entry, err error) {
	base := b.address(folder)
	folderPattern := strings.TrimSuffix(pattern, "/")
	seen := map[string]bool{}
	err = b.walk(ctx, folder+literal, "", func(e Entry) error {
		name := strings.TrimPrefix(e.Address, base)
		if !e.IsFolder && pattern == folderPattern && doublestar.MatchUnvalidated(pattern, name) {
			matches = append(matches, e)
			return nil
		}
		for name = parentKey(name); name != "" && !seen[name]; name = parentKey(name) {
			seen[name] = true
			if doublestar.MatchUnvalidated(folderPattern, name) {
				matches = append(matches, Entry{Address: base + name, Size: -1, IsFolder: true})
			}
		}
		return nil
	})
	return matches, err
}
