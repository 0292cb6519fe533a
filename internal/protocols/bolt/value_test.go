package bolt

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

func unhex(t testing.TB, text string) []byte {
	t.Helper()
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestValuesHaveTheSpecifiedBytes(t *testing.T) {
	east := time.FixedZone("", 3600)
	paris, err := time.LoadLocation("Europe/Paris")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		value any
		want  string
	}{
		{nil, "C0"}, {true, "C3"}, {false, "C2"},
		{-16, "F0"}, {-17, "C8 EF"}, {127, "7F"}, {128, "C9 0080"}, {-129, "C9 FF7F"}, {uint16(32768), "CA 00008000"},
		{math.MinInt64, "CB 8000000000000000"}, {float32(1.5), "C1 3FF8000000000000"},
		{"å", "82 C3A5"}, {strings.Repeat("a", 16), "D0 10" + strings.Repeat("61", 16)}, {[]byte{}, "CC 00"},
		{strings.Repeat("a", 256), "D1 0100" + strings.Repeat("61", 256)},
		{make([]bool, 65536), "D6 00010000" + strings.Repeat("C2", 65536)},
		{map[string]int{"b": 2, "a": 1}, "A2 8161 01 8162 02"},
		{dbtype.Date(time.Date(1969, 12, 31, 23, 30, 0, 0, east)), "B1 44 FF"},
		{dbtype.Date(time.Date(1970, 1, 2, 0, 30, 0, 0, east)), "B1 44 01"},
		{dbtype.LocalDateTime(time.Date(1970, 1, 1, 0, 0, 5, 6, east)), "B2 64 05 06"},
		{dbtype.LocalTime(time.Date(2000, 1, 1, 0, 0, 0, 7, east)), "B1 74 07"},
		{dbtype.Time(time.Date(2000, 1, 1, 0, 0, 0, 7, east)), "B2 54 07 C90E10"},
		{time.Unix(5, 6).In(east), "B3 49 05 06 C90E10"},
		{time.Unix(5, 6).In(paris), "B3 69 05 06 8C" + hex.EncodeToString([]byte("Europe/Paris"))},
		{dbtype.Duration{Months: 1, Days: 2, Seconds: 3, Nanos: 4}, "B4 45 01 02 03 04"},
		{dbtype.Point2D{SpatialRefId: 7203, X: 1.5}, "B3 58 C91C23 C13FF8000000000000 C10000000000000000"},
		{dbtype.Point3D{SpatialRefId: 1}, "B4 59 01" + strings.Repeat("C10000000000000000", 3)},
	} {
		want := unhex(t, c.want)
		if got, err := AppendValue(nil, c.value); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%.40v: got %.40X, %v; want %.40X", c.value, got, err, want)
		}
		decoded, err := DecodeValue(want)
		_, untyped := decoded.(Structure)
		if again, _ := AppendValue(nil, decoded); err != nil || untyped || !bytes.Equal(again, want) {
			t.Errorf("%.40X decodes to %.40v, %v", want, decoded, err)
		}
	}
}

func values(depth int) *rapid.Generator[any] {
	choices := []*rapid.Generator[any]{
		rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.Int64().AsAny(), rapid.Float64().AsAny(), rapid.String().AsAny(), rapid.SliceOf(rapid.Byte()).AsAny(),
	}
	if depth > 0 {
		choices = append(choices, rapid.SliceOfN(values(depth-1), 0, 20).AsAny(), rapid.MapOfN(rapid.String(), values(depth-1), 0, 20).AsAny())
	}
	return rapid.OneOf(choices...)
}

func TestDecodingUndoesEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := values(2).Draw(t, "value")
		encoded, _ := AppendValue(nil, want)
		if got, err := DecodeValue(encoded); err != nil || !cmp.Equal(got, want) {
			t.Fatalf("got %v, %v", got, err)
		}
		if _, err := DecodeValue(encoded[:rapid.IntRange(0, len(encoded)-1).Draw(t, "cut")]); !errors.Is(err, ErrTruncated) {
			t.Fatalf("a cut value gave %v", err)
		}
	})
}

func TestBadValuesAreRefused(t *testing.T) {
	loop := []any{nil}
	loop[0] = loop
	for _, value := range []any{uint64(math.MaxUint64), struct{}{}, map[int]int{}, []any{new(1)}, loop} {
		if _, err := AppendValue(nil, value); err == nil {
			t.Errorf("a %T was encoded", value)
		}
	}
	for _, text := range []string{"C4", "A1 01 01", "D6 7FFFFFFF 01", "01 01", strings.Repeat("91", 1000) + "01", "B3 69 01 01 81 3F"} {
		if value, err := DecodeValue(unhex(t, text)); err == nil {
			t.Errorf("%.40s decoded to %v", text, value)
		}
	}
}

// FuzzDecode checks that the scanner, which skips values, accepts whatever the decoder does.
func FuzzDecode(f *testing.F) {
	f.Add(unhex(f, "A2 8161 93 01 C1 3FF8000000000000 B3 49 05 06 01 8162 A1 80 CC01FF"))
	f.Fuzz(func(t *testing.T, metadata []byte) {
		m := Message{Tag: Success, encoded: append([]byte{0xB1, 0x70}, metadata...)}
		_, scanErr := m.scan(nil, &protocols.Outcome{})
		if _, err := m.metadata(); err == nil && scanErr != nil {
			t.Fatalf("decoded, but the scan says %v", scanErr)
		}
	})
}
