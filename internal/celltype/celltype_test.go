package celltype

import (
	"fmt"
	"testing"
)

func TestCellsBecomeValues(t *testing.T) {
	for _, c := range [][3]string{
		{"long", " +12 ", "12"}, {"string", " a ", " a "}, {"int", "", "<nil>"}, {"boolean", "TRUE", "true"}, {"Float[]", "1; 2.5", "[1 2.5]"},
		{"date", "558921600000", "1987-09-18"}, {"date", "0", "1970-01-01"}, {"date", "2024-01-31 00:00:00", "2024-01-31"},
		{"localdatetime", "2010-10-10T11:08:01.500+0200", "2010-10-10T09:08:01.5"}, {"localdatetime", "1990-01-01", "1990-01-01T00:00:00"},
		{"datetime", "2010-10-10T11:08:01+02:00", "2010-10-10 11:08:01 +0200 Offset"},
		{"localdatetime", "50000000000", "1971-08-02T16:53:20"}, {"date", "2015-W30-2", "2015-07-21"}, {"date", "2015-W54", ""},
		{"datetime", "2021-10-31T02:30[Europe/Oslo]", "2021-10-31 02:30:00 +0200 CEST"}, {"datetime", "2021-01-01T00:00[Nowhere]", ""},
		{"localtime", "08:30", "08:30:00"}, {"localtime", "08:30Z", ""}, {"localtime", "830", ""}, {"time", "08:30+01:00", "08:30:00+01:00"},
		{"duration", "P1Y2M3DT4M0.5S", "P14M3DT240.500000000S"}, {"duration", "P", ""}, {"duration", "1 day", ""},
		{"point", "{x: 1, y: 2}", "Point{SpatialRefId=7203, X=1.000000, Y=2.000000}"}, {"point", "{latitude: 91, longitude: 0}", ""}, {"point", "{x: 1}", ""},
		{"int", "1,234", ""}, {"int", "1.000", ""}, {"int", "12.0", "12"}, {"int", "1.2E+01", "12"}, {"int", "8.79609E+12", ""}, {"float", "1,5", ""}, {"float", "NaN", ""}, {"bool", "maybe", ""},
		{"string[]", `["a"]`, ""}, {"string[]", "['a', 'b']", ""}, {"string[]", "{a,b}", ""}, {"string[]", "[]", ""}, {"string[]", "[a];[b]", "[[a] [b]]"},
		{"date", "01/02/2024", ""}, {"date", "20240131", ""}, {"date", "45000", ""}, {"datetime", "1700000000", ""}, {"int[]", "1;;2", ""},
	} {
		as, err := Named(c[0])
		if err != nil {
			t.Fatal(err)
		}
		if got, err := (Parser{Type: as}).Parse(c[1]); (err != nil) != (c[2] == "") || err == nil && fmt.Sprint(got) != c[2] {
			t.Errorf("%q: got %v, %v", c, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("2015-Q2-60T12:30:00.5+01:00[Europe/Oslo]", true)
	f.Add("{x: 1, y: 2, crs: 'wgs-84'}", false)
	f.Add("-P1.5WT-2,5S;P2012-02-02T14:37:21", false)
	f.Fuzz(func(t *testing.T, cell string, importer bool) {
		for _, name := range []string{"byte[]", "float[]", "char", "date", "datetime", "time", "localtime", "duration[]", "point"} {
			p, _ := ForHeader(name, nil)
			p.Importer = importer
			if value, err := p.Parse(cell); err != nil && value != nil {
				t.Errorf("%s: both %v and %v", name, value, err)
			}
		}
	})
}
