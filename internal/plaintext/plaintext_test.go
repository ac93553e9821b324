package plaintext

import "testing"

func TestFormatting(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{ValidUTF8("müller\xff\x1b"), "müller%FF\x1b"},
		{Terminal("a\x1b[2J\tb\u202e\u009b\xff\n"), "a%1B[2J\tb%E2%80%AE%C2%9B%FF%0A"},
		{ShellWord("out/a.warc"), "out/a.warc"},
		{ShellWord("it's $HOME"), `'it'\''s $HOME'`},
		{ShellWord(""), "''"},
		{Number(-123456), "-123,456"},
		{Count(1, "file"), "1 file"},
		{Count(1234567, "file"), "1,234,567 files"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
