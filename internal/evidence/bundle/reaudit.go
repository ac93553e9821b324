package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/evidence/records"
	"github.com/robotsaudit/robotsaudit/internal/pipeline"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// auditMemory is the budget of the audit of a bundle.
const auditMemory = 256 << 20

// soundArchives returns the names of the archives. It fails if one is not fit to be audited: that
// is, if it holds something other than records, or expands beyond the budget.
func (v *verifier) soundArchives() ([]string, error) {
	names, err := v.files()
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !archiveName.MatchString(name) })
	if len(names) == 0 {
		return nil, refusal("no capture could be judged, because the bundle has no archive")
	}
	for _, name := range names {
		if err := v.checkSound(name); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func (v *verifier) checkSound(name string) error {
	file, err := os.Open(v.path(name))
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	content, err := gzip.NewReader(file)
	if err == nil {
		_, err = io.Copy(budgetWriter{v}, content)
	}
	if errors.Is(err, errTooLarge) || v.ctx.Err() != nil {
		return cmp.Or(v.ctx.Err(), err)
	} else if err != nil {
		return refusal(fmt.Sprintf("%s is damaged: %v", name, err))
	}
	if reader, err := records.NewReader(file, 0); err != nil || reader.WhyNoRecord() != nil {
		return refusal(name + " does not start with a record")
	}
	return nil
}

// reaudit audits the bundle's records, and returns that audit and how its captures were judged.
//
// Of the bundle's options it takes only those that say how to judge. Others name files and addresses,
// and whoever wrote a bundle must not choose what this machine opens.
func (v *verifier) reaudit(archives []string) (*report.Folder, analyze.Options, error) {
	stated := v.info.Options
	judging, err := plan.JudgingOf(stated)
	if err != nil || strings.ContainsAny(v.info.Agent, "@,") || (v.info.Agent == "") != (len(stated.Agent) == 0) {
		return nil, judging, refusal(packageFile + " has options that this robotsaudit does not know")
	}
	options := report.Options{Dialect: stated.Dialect, At: stated.At, Match: stated.Match}
	if judging.MaxAge != 0 {
		options.MaxAge = stated.MaxAge
	}
	if v.info.Agent != "" {
		options.Agent = []string{v.info.Agent}
	}
	out := filepath.Join(v.tempDir, "audit")
	request := plan.Request{Command: plan.CommandRun, Options: options}
	if request.Copies, err = v.suppliedCopies(); err != nil {
		return nil, judging, err
	}
	for _, name := range archives {
		request.Inputs = append(request.Inputs, v.path(name))
	}
	settings := pipeline.Settings{Out: out, Overwrite: true, Workers: 1, Memory: auditMemory, TempDir: v.tempDir}
	if _, err := pipeline.Run(v.ctx, request, settings); usage.Is(err) {
		return nil, judging, refusal(fmt.Sprintf("%s describes an audit that cannot be made: %v", packageFile, err))
	} else if err != nil {
		return nil, judging, err
	}
	audit, err := report.OpenFolder(os.DirFS(out), "the audit of the bundle")
	return audit, judging, err
}

// suppliedCopies returns the supplied files as an audit takes them. Many may share a body, which is read for each.
func (v *verifier) suppliedCopies() (copies []plan.Copy, _ error) {
	for _, file := range v.info.Supplied {
		c := plan.Copy{
			Name: cmp.Or(file.Path, packageFile), Origin: history.OriginOf(file.Origin), Kind: analyze.FetchSnapshot,
			Time: file.Time, TimePrecision: time.Duration(file.TimePrecisionMicros) * time.Microsecond,
			Status: file.Status, IsVerbatim: v.info.FormatVersion == 1,
		}
		if file.Kind == string(analyze.FetchSupplied) {
			c.Kind = analyze.FetchSupplied
		}
		if file.Origin == "" || c.Origin.String() != file.Origin {
			return nil, refusal(fmt.Sprintf("%s names %.200q, which is no origin", packageFile, file.Origin))
		}
		if file.Path != "" {
			size, isThere := v.sizeOfSupplied(file.Path)
			if !isThere {
				return nil, refusal(fmt.Sprintf("the robots.txt of %s, %.200q, is missing", file.Origin, file.Path))
			}
			if v.budget -= size; v.budget < 0 {
				return nil, errTooLarge
			}
			c.File = store.Entry{Address: v.path(file.Path), Size: -1}
		}
		copies = append(copies, c)
	}
	return copies, nil
}

func (v *verifier) sizeOfSupplied(name string) (size int64, isThere bool) {
	if suppliedName.MatchString(name) {
		if info, err := os.Stat(v.path(name)); err == nil {
			return info.Size(), true
		}
	}
	return 0, false
}
