package tablefile

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/columnar/arrowipc"
	"github.com/robotsaudit/robotsaudit/internal/columnar/parquetfile"
	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// Detect tells a table's format from its start. Columns that are ambiguous, or
// damage further on, are for NewReader to report.
func Detect(r io.Reader, opts Options) (Format, error) {
	opts, err := opts.prepared()
	if err != nil {
		return 0, err
	}
	in, err := newInput(r)
	if err != nil {
		return 0, err
	}
	if format, ok := binaryFormat(in.magic); ok {
		return format, nil
	}
	if opts.IsCorpus && isTar(in) {
		return JSONLines, nil
	}
	table, err := openText(in, opts)
	if errors.As(err, new(*compression.WindowError)) {
		return JSONLines, nil // It is most likely a corpus. NewReader gives the error.
	}
	if err != nil {
		return 0, in.rootCause(err)
	}
	// A text with any URL may be a table whose column the user will name, even if no column can be chosen here.
	mayBeNamed := slices.ContainsFunc(slices.Concat(table.samples...), isURL) ||
		opts.urlName() != "" && !lacks(seenColumns(table.schema), opts.urlName())
	found := Options{Defaults: opts.Defaults, IsCorpus: opts.IsCorpus, logFormat: opts.logFormat}
	if _, err := chooseWithMembers(table, found); errors.Is(err, ErrNotTable) && !mayBeNamed {
		return 0, err
	}
	return table.format, nil
}

// binaryFormat recognises Parquet and Arrow by a file's first bytes.
func binaryFormat(magic []byte) (Format, bool) {
	start := string(magic)
	// A CSV header such as "PARENT" also starts with the magic of encrypted Parquet. In Parquet a length follows it,
	// which has a zero byte.
	encrypted := strings.HasPrefix(start, parquetfile.EncryptedMagic) && strings.Contains(start, "\x00")
	if encrypted || strings.HasPrefix(start, parquetfile.Magic) {
		return Parquet, true
	}
	return Arrow, arrowipc.IsFile(magic) || arrowipc.IsStream(magic)
}

// NewReader opens the table in r. Parquet needs r to be an io.ReaderAt and
// io.Seeker as well; such an r is read from its start.
func NewReader(r io.Reader, opts Options) (*Reader, error) {
	in, err := newInput(r)
	if err != nil {
		return nil, err
	}
	reader := &Reader{in: in, row: Row{Offset: -1, Length: -1}}
	if opts.IsCorpus && isTar(in) {
		opts.IDColumn = cmp.Or(opts.IDColumn, SampleKey)
		if reader.in, reader.samples, err = openSamples(in, opts.Limits); err != nil {
			return nil, in.rootCause(err)
		}
	}
	if err := reader.open(opts); err != nil {
		return nil, reader.in.rootCause(err)
	}
	return reader, nil
}

func (r *Reader) open(opts Options) error {
	opts, err := opts.prepared()
	if err != nil {
		return err
	}
	if err := r.openSource(opts); err != nil {
		return err
	}
	choice, err := r.choose(opts)
	if err != nil {
		return err
	}
	r.source, r.roleNames, r.dates = choice.source, choice.roleNames(), choice.dateOrder(opts.DateOrder)
	if r.lacksURLs == nil {
		r.requests = choice.requestColumns(opts.Defaults)
	}
	if !r.hasFixedColumns() {
		r.chosen = choice.names()
	}
	if table := r.Text(); table != nil {
		r.prepareText(table, choice, opts)
	}
	return r.start(choice.chosen, choice.moreURLs, opts.From, opts.To)
}

func (r *Reader) hasFixedColumns() bool {
	return r.format == List || r.format == CDX || r.format == CDXJ || r.format == Log
}

// choose finds the column for each role.
func (r *Reader) choose(opts Options) (*chooser, error) {
	if r.hasFixedColumns() { // The flags that name columns are meant for other inputs.
		opts.URLColumn, opts.MoreURLColumns, opts.Columns = "", nil, nil
		if opts.TimeColumn != NoColumn {
			opts.TimeColumn = ""
		}
	}
	choice, err := chooseWithMembers(r.source, opts)
	for _, key := range slices.Concat(choice.chosen[:], choice.moreURLs) {
		if err == nil {
			err = r.checkLateKey(choice, key)
		}
	}
	isMissing := errors.Is(err, ErrNotTable) || errors.Is(err, errNoURLColumn) || errors.Is(err, errNoSuchColumn)
	hasOtherURLs := slices.ContainsFunc(opts.MoreURLColumns, func(name string) bool {
		return !lacks(seenColumns(r.source.columns()), name)
	})
	if opts.IsCorpus && isMissing && choice.chosen[urlRole] == absent && !hasOtherURLs {
		r.lacksURLs = err
		return chooseWithoutURL(r.source, opts, err)
	}
	return choice, err
}

// prepareText tells a text what its chosen columns mean for reading it.
func (r *Reader) prepareText(table *Text, choice *chooser, opts Options) {
	table.isServerLog = opts.Requests && (r.requests.fromServer || r.format == Log)
	// The lines about one request may lie on both sides of a cut.
	table.cuttable = table.cuttable && choice.chosen[requestIDRole] == absent
	if times := choice.chosen[timeRole]; r.dates.order == 0 && times != absent {
		table.cuttable = table.cuttable && !needsOrder(choice.values(times))
	}
	if table.log != nil && opts.AsWritten {
		table.log.written = make([]string, len(table.schema))
	}
}

// start begins to read the chosen columns of the rows that start in a range of bytes.
func (r *Reader) start(chosen [roleCount]int, moreURLs []int, from, to int64) error {
	var columns, roles []int
	for role, column := range chosen {
		if column != absent {
			columns = append(columns, column)
			roles = append(roles, role)
		}
	}
	if to <= 0 {
		to = math.MaxInt64
	}
	vectors, err := r.source.start(append(columns, moreURLs...), from, to)
	if err != nil {
		return err
	}
	for i, role := range roles {
		r.vectors[role] = vectors[i]
	}
	r.moreURLs = vectors[len(roles):]
	for i, v := range vectors {
		if r.opened.IsCorpus && !v.isList && (i >= len(roles) || v == r.vectors[urlRole]) {
			v.limit = textfile.MaxWindow // One text may list many URLs.
		}
	}
	r.weights = numberColumn{index: chosen[weightRole], values: r.vectors[weightRole]}
	return nil
}

func (r *Reader) openSource(opts Options) (err error) {
	format, isBinary := binaryFormat(r.in.magic)
	r.format = format
	switch {
	case !isBinary:
		table, err := openText(r.in, opts)
		if err != nil {
			return err
		}
		r.source, r.format = table, table.format
	case r.format == Parquet:
		r.source, err = openParquet(r.in)
	default:
		r.source, err = openArrow(r.in)
	}
	r.file, r.opened = r.source, opts
	return err
}
