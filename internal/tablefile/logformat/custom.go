package logformat

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Find returns the format with a name, or the one that the string of nginx's log_format or Apache's LogFormat
// describes. The string may still be within its directive.
func Find(text string) (*Format, error) {
	if i := slices.IndexFunc(formats, func(f *Format) bool { return strings.EqualFold(f.Name, text) }); i >= 0 {
		return formats[i], nil
	}
	text = strings.TrimSpace(configEscapes.Replace(withoutDirective(strings.TrimSpace(text))))
	if !variable.MatchString(text) {
		text = fromApache(text)
	}
	p := compile(withFullPath.ReplaceAllString(text, "$${request_uri}"))
	switch {
	case len(p.steps) == 0:
		return nil, fmt.Errorf("it has no variable such as $request or %%r, and is none of %s",
			strings.Join(Names(), ", "))
	case !p.has(Path):
		return nil, errors.New("it has no variable for the path: $request or $request_uri, or Apache's %r or %U; " +
			"put the format in single quotes, so that the shell leaves it alone")
	}
	p.keepBestVariables()
	return &Format{Name: "of --log-format", parts: [][]pattern{{p}}}, p.separateVariables()
}

var (
	configEscapes = strings.NewReplacer(`\"`, `"`, `\t`, "\t", `\n`, "")
	withFullPath  = regexp.MustCompile(`\$\{?(document_)?uri\}?\$\{?(is_args\}?\$\{?)?(args|query_string)\b\}?`)
	directive     = regexp.MustCompile(`^(log_format\s|LogFormat\s|'|"[^"]*\\")`)
	quotedString  = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`)
)

// withoutDirective joins the quoted strings of a directive that was copied from a server's configuration.
func withoutDirective(text string) string {
	if !directive.MatchString(text) {
		return text
	}
	var format strings.Builder
	for _, quoted := range quotedString.FindAllString(text, -1) {
		format.WriteString(quoted[1 : len(quoted)-1])
	}
	return format.String()
}

// apacheVariables gives nginx's variable for each of Apache's letters that is read. Apache's durations are not, since
// its time is already that at which the request was received.
var apacheVariables = map[string]string{
	"a": "remote_addr", "h": "remote_addr", "r": "request", "m": "request_method", "U": "uri", "q": "args",
	"s": "status", "v": "server_name", "V": "host", "p": "server_port",
}

var (
	apacheField = regexp.MustCompile(`%[<>]?!?[\d,]*[<>]?(?:\{([^}]*)\})?[<>]?(\^t[io]|[A-Za-z%])`)
	// A time may be put together from several fields, such as one for its fraction and one for its zone.
	apacheTime = regexp.MustCompile(`%\{[^}]*\}t(?:[ .,:T]?%\{[^}]*\}t)*`)
)

// fromApache rewrites a format of Apache's as one of nginx's.
func fromApache(format string) string {
	format = apacheTime.ReplaceAllStringFunc(format, func(fields string) string {
		if strings.Contains(fields, " ") {
			return "${time_local}"
		}
		return "${time_iso8601}"
	})
	return apacheField.ReplaceAllStringFunc(format, func(field string) string {
		match := apacheField.FindStringSubmatch(field)
		argument, letter := strings.ToLower(strings.ReplaceAll(match[1], "-", "_")), match[2]
		name := apacheVariables[letter]
		switch {
		case letter == "%":
			return "%"
		case letter == "t":
			return "[${time_local}]"
		case letter == "i":
			name = "http_" + argument
		case letter == "o":
			name = "sent_http_" + argument
		case argument == "c" && name == "remote_addr": // This is the peer, which is a proxy if %a differs from it.
			name = "realip_remote_addr"
		case letter == "e" && argument == "request_scheme":
			name = "scheme"
		case name == "" || letter == "p" && argument == "remote":
			name = "_"
		}
		return "${" + name + "}"
	})
}

func (p *pattern) has(f Field) bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.field == f })
}

func (p *pattern) hasVariable(name string) bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.variable == name })
}

// keepBestVariables ignores all but the preferred variable of each field. It also ignores the query beside a path that
// has its own, since the server may have rewritten it.
func (p *pattern) keepBestVariables() {
	for i := range p.steps {
		s := &p.steps[i]
		if s.field == ignored {
			continue
		}
		names := Fields[s.field].nginx
		isBest := s.variable == names[slices.IndexFunc(names, p.hasVariable)]
		if !isBest || s.field == Query && (p.hasVariable("request") || p.hasVariable("request_uri")) {
			s.field = ignored
		}
	}
}

// separateVariables says where a value ends that no text follows: at the end of the line, or where a path starts.
func (p *pattern) separateVariables() error {
	for i := range p.steps {
		s := &p.steps[i]
		switch {
		case s.until != "":
		case i == len(p.steps)-1:
			s.ends = func(text string) int { return len(text) }
		case p.steps[i+1].field == Path:
			s.ends = func(text string) int { return strings.IndexByte(text, '/') }
		case s.field != ignored || p.steps[i+1].field != ignored:
			return fmt.Errorf("nothing stands between $%s and $%s, so they cannot be told apart",
				s.variable, p.steps[i+1].variable)
		default:
			s.ends = func(string) int { return 0 } // The next variable takes both values.
		}
	}
	return nil
}
