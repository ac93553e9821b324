package bodies

import (
	"errors"
	"fmt"
	"testing"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

func TestVersionsBeyondTheLimitStillAnswer(t *testing.T) {
	s := NewStore(robots.RFC9309, spill.Limits{Bytes: 100, TempDir: t.TempDir()})
	defer s.Close()
	var versions []*Version
	for i := range 20 {
		v, isNew := s.Add(fmt.Appendf(nil, "User-agent: *\nDisallow: /%d$\n", i))
		if !isNew {
			t.Fatalf("version %d is not new", i)
		}
		versions = append(versions, v)
	}
	for range 2 {
		for i, v := range versions {
			if v.Agent("Bot").Match(fmt.Sprint("/", i)).Allowed {
				t.Errorf("version %d allows its own path", i)
			}
		}
	}
	if s.Err() != nil || len(s.parsed) != leastCached {
		t.Errorf("got error %v and %d parsed files, want none and %d", s.Err(), len(s.parsed), leastCached)
	}
}

func TestParsedFileOutlivesItsOrigin(t *testing.T) {
	s := NewStore(robots.RFC9309, spill.Limits{Bytes: 1 << 20})
	defer s.Close()
	var files [3]*robots.File
	for origin := range files {
		s.NextOrigin()
		version, isNew := s.Add([]byte("User-agent: *\n"))
		if files[origin] = version.File(); !isNew || s.Count() != 1 {
			t.Fatal("an origin has the versions of the one before")
		}
	}
	if files[0] == files[1] || files[1] != files[2] {
		t.Errorf("got %v; want the file to be held from its second origin on", files)
	}
}

func TestFailureToLoadIsKept(t *testing.T) {
	s, failure := NewStore(robots.RFC9309, spill.Limits{}), errors.New("gone")
	defer s.Close()
	s.Load = func(string) error { return failure }
	s.Named("00").Agent("Bot")
	if !errors.Is(s.Err(), failure) {
		t.Errorf("got %v", s.Err())
	}
}
