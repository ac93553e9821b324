package tablefile

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A source is a table in one format.
type source interface {
	// columns describes the table. Nested columns have dotted names.
	columns() []column
	// sample returns the first values of a column, as text. It may be called only before start.
	sample(column int) ([]string, error)
	// start selects the columns to read and the range of bytes, and returns
	// the vectors that next fills.
	start(columns []int, from, to int64) ([]*vector, error)
	// next reads some rows into the vectors. It may return rows along with a *problem.Fault, which comes before them.
	next() (rows int, err error)
	// place locates a row of those that next last read.
	place(row int) place
	// span returns the range of bytes that was read.
	span() (start, end int64)
}

// A place is a line or a row of a table, counted from 1.
type place struct {
	unit   string
	number int64
}

func (p place) String() string { return p.unit + " " + strconv.FormatInt(p.number, 10) }

// sampleRows is how many rows are sampled to tell what a column holds.
const sampleRows = 256

// batchRows is how many rows a columnar source reads at once.
const batchRows = 1024

// A form is what a column's values are, whatever their type in the file.
type form uint8

const (
	unreadable form = iota // lists, booleans and so on
	text
	integer
	float
	instant // a count of units since 1970
	clock   // a count of units since midnight
)

type column struct {
	name   string
	form   form
	unit   time.Duration // of an instant or a clock
	isLate bool          // it is a key that the user named, and that the first rows lack
	// isGuessed marks a key that the first rows lack, and that later ones may have. No message names it.
	isGuessed bool
	// isList marks a list of texts. It is unreadable, except as URLs: a vector joins its items with itemSeparator.
	isList bool
	// isUint64 says that the integers are the bits of unsigned ones.
	isUint64 bool
	// isDecimal says that each float is also in the texts, with all its digits.
	isDecimal bool
}

// A vector holds some rows of one column, in the slice that suits its form.
type vector struct {
	column
	texts    []string
	integers []int64
	floats   []float64 // NaN for null
	null     []bool    // which of integers are null
	times    timetext.Parser
	limit    int // the length to which a source may cut a text
}

func newVector(c column) *vector {
	v := &vector{column: c, limit: weburl.MaxLength + 1} // One byte too many keeps a cut URL from passing for whole.
	if c.isList {
		v.form = text
	}
	switch v.form {
	case text:
		v.texts = make([]string, batchRows)
	case float:
		v.floats, v.texts = make([]float64, batchRows), make([]string, batchRows)
	default:
		v.integers, v.null = make([]int64, batchRows), make([]bool, batchRows)
	}
	return v
}

// text returns a value as a CSV file would have it.
func (v *vector) text(i int) string {
	switch {
	case v.form == text:
		return v.texts[i]
	case v.form == float:
		return strconv.FormatFloat(v.floats[i], 'f', -1, 64)
	case v.null[i]:
		return ""
	case v.isUint64:
		return strconv.FormatUint(uint64(v.integers[i]), 10)
	case v.form == integer:
		return strconv.FormatInt(v.integers[i], 10)
	}
	t, err := timetext.FromUnits(v.integers[i], v.unit)
	switch {
	case err != nil:
		return "out of range"
	case v.form == clock:
		return t.Instant().Format("15:04:05.999999999")
	case v.unit == timetext.Day:
		return t.Instant().Format(time.DateOnly)
	}
	return t.Instant().Format(time.RFC3339Nano)
}

// setDecimal sets a value that is stored as an integer, with that many digits after the point.
func (v *vector) setDecimal(i int, unscaled *big.Int, scale int) {
	v.floats[i], _ = unscaled.Float64()
	v.floats[i] /= math.Pow10(scale)
	v.texts[i] = unscaled.String()
	if scale > 0 {
		power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(min(scale, maxDecimalScale))), nil)
		v.texts[i] = new(big.Rat).SetFrac(unscaled, power).FloatString(min(scale, maxDecimalScale))
	}
}

// maxDecimalScale is the most digits that Arrow's widest decimal has.
const maxDecimalScale = 76

func (v *vector) id(i int) ID {
	switch {
	case v.form == integer:
		return ID{IsNull: v.null[i], Integer: v.integers[i]}
	case v.form == float && math.IsNaN(v.floats[i]):
		return ID{IsNull: true}
	case v.isDecimal:
		return ID{Text: v.texts[i]}
	}
	return ID{Text: v.text(i)}
}

func (v *vector) time(i int, order timetext.Order) (timetext.Time, error) {
	switch {
	case v.form == text:
		return v.times.Parse(v.texts[i], order)
	case v.form == float:
		return timetext.FromFloat(v.floats[i])
	case v.null[i]:
		return timetext.Time{}, nil
	case v.form == instant:
		return timetext.FromUnits(v.integers[i], v.unit)
	}
	return v.times.FromInteger(v.integers[i])
}

// number returns a value as a number, with NaN for null. It reports false if the value is neither.
func (v *vector) number(i int) (float64, bool) {
	switch v.form {
	case float:
		return v.floats[i], true
	case text:
		return parseNumber(v.texts[i])
	}
	if v.null[i] {
		return math.NaN(), true
	}
	if v.isUint64 {
		return float64(uint64(v.integers[i])), true
	}
	return float64(v.integers[i]), v.form == integer
}

func parseNumber(text string) (float64, bool) {
	text = strings.TrimSpace(text)
	if timetext.IsNull(text) {
		return math.NaN(), true
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil
}

// count returns a value that is a whole number from 0 up, or else -1. v may be nil, for a column that the table lacks.
func (v *vector) count(i int) int64 {
	if v == nil {
		return -1
	}
	if v.form == integer && !v.null[i] {
		return max(v.integers[i], -1)
	}
	if x, ok := v.number(i); ok && x >= 0 && x < 1<<53 && x == math.Floor(x) {
		return int64(x)
	}
	return -1
}

// status returns a value that is an HTTP status or one of Heritrix's negative codes, or else 0.
func (v *vector) status(i int) int {
	if v.form == text && v.texts[i] != "" {
		code, _, _ := strings.Cut(v.texts[i], " ") // It may be followed by its phrase.
		if n, err := strconv.Atoi(code); err == nil && len(code) == len("200") {
			return n
		}
	}
	if x, ok := v.number(i); ok && x > -10000 && x < 1000 && x == math.Floor(x) {
		return int(x)
	}
	return 0
}

// sample returns the first rows as text.
func (v *vector) sample(rows int) []string {
	values := make([]string, min(rows, sampleRows))
	for i := range values {
		values[i] = v.text(i)
	}
	return values
}
