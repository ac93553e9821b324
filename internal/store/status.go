package store

import (
	"fmt"
	"io/fs"
	"net/http"
	"strings"
)

// A statusError is a server's refusal.
type statusError struct {
	status int
	code   string // S3's name for the error, such as "NoSuchKey"
	detail string
}

func (e *statusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", e.status, http.StatusText(e.status)))
	if e.detail != "" {
		text += ": " + e.detail
	}
	return text
}

// Is gives a status the meaning it has for a file.
func (e *statusError) Is(target error) bool {
	switch e.status {
	case http.StatusNotFound, http.StatusGone:
		return target == fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		return target == fs.ErrPermission
	case http.StatusRequestedRangeNotSatisfiable:
		return target == errBeyondEnd
	}
	return false
}
