// Package gitlog reads the versions of files from the history of a git repository.
//
// It runs the git program, which reads every kind of repository, and adds nothing to the binary. A repository may
// come from a stranger, and its configuration can name programs to run. So only plumbing commands are used, which
// run no hook, filter, pager or signature check. The two remaining ways are turned off: the file system monitor,
// and the fetch of objects that a partial clone lacks.
package gitlog
