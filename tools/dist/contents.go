package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// A file is one member of an archive.
type file struct {
	name    string // with forward slashes
	content []byte
	mode    fs.FileMode
}

func plainFile(name string, content []byte) file { return file{name, content, 0o644} }

const ownLicence = "LICENSE*" // the only pattern in copied that may match nothing

// copied are the files that go in as they are. The docs' examples read those of testdata.
var copied = []string{
	"README.md", "CHANGELOG.md", ownLicence, "docs/*.*",
	"testdata/sample/*.*", "testdata/corpus/*.*", "testdata/history/*.*", "testdata/log/*.*", "testdata/robots/*.txt",
	"testdata/timelines/*.warc.gz",
}

// completions gives the name under which each shell looks for its script.
var completions = []struct{ shell, name string }{
	{"bash", product + ".bash"}, {"zsh", "_" + product}, {"fish", product + ".fish"}, {"powershell", product + ".ps1"},
}

// commonFiles returns the files that are the same in every archive.
func (r release) commonFiles() ([]file, error) {
	var files []file
	for _, pattern := range copied {
		names, _ := filepath.Glob(pattern) // fails only for a bad pattern
		if len(names) == 0 && pattern != ownLicence {
			return nil, fmt.Errorf("no file matches %s; run this in the repository's root", pattern)
		}
		for _, name := range names {
			content, err := os.ReadFile(name)
			if err != nil {
				return nil, err
			}
			files = append(files, plainFile(filepath.ToSlash(name), content))
		}
	}
	reference, err := os.ReadFile(commandReference)
	if err != nil {
		return nil, err
	}
	files = append(files, plainFile("man/"+product+".1", r.manPage(string(reference))))

	binary, err := r.build(platform{runtime.GOOS, runtime.GOARCH})
	if err != nil {
		return nil, err
	}
	for _, c := range completions {
		script, err := output(exec.Command(binary, "completion", c.shell))
		if err != nil {
			return nil, err
		}
		files = append(files, plainFile("completions/"+c.name, script))
	}
	return files, nil
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)(\.txt|\.md)?$`)

// licences returns the licence files of the modules that the binary links. Most of them require that a copy is
// distributed with it.
func (p platform) licences() ([]file, error) {
	const format = `{{if .Standard}}go {{.Root}}{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Dir}}{{end}}`
	list, err := output(p.goCommand("list", "-deps", "-f", format, mainPackage))
	if err != nil {
		return nil, err
	}
	var files []file
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(list)))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if !licenceName.MatchString(entry.Name()) {
				continue
			}
			content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			files = append(files, plainFile("licences/"+module+"/"+entry.Name(), content))
		}
	}
	return files, nil
}
