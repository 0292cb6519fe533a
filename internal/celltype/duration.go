package celltype

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
)

const (
	secondsPerDay = 86_400
	// secondsPerMonth is the average by which Cypher turns a part of a month into days.
	secondsPerMonth = 2_629_746
)

// Both patterns have a group for the sign, years, months, weeks, days, hours, minutes and seconds.
var (
	durationInUnits = regexp.MustCompile(strings.ReplaceAll(`^([-+]?)P(?:#Y)?(?:#M)?(?:#W)?(?:#D)?(?:T(?:#H)?(?:#M)?(?:#S)?)?$`, "#", `([-+]?\d{1,12}(?:[.,]\d{1,9})?)`))
	durationAsDate  = regexp.MustCompile(`^([-+]?)P(\d{4})-?(\d\d)-?()(\d\d)T(\d\d):?(\d\d):?(\d\d(?:[.,]\d{1,9})?)$`)
)

func parseDuration(cell string) (any, error) {
	text := strings.ToUpper(cell)
	match := durationInUnits.FindStringSubmatch(text)
	if match == nil {
		match = durationAsDate.FindStringSubmatch(text)
	}
	if match == nil || strings.Join(match[2:], "") == "" {
		return nil, fmt.Errorf("%.60q is not a duration; write it like P1DT2H30M", cell)
	}
	sign := 1.0
	if match[1] == "-" {
		sign = -1
	}
	// Groups that did not match are empty, and count as zero.
	number := func(text string) float64 {
		f, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		return sign * f
	}
	// What is left of a larger unit goes to the next smaller one.
	months, part := math.Modf(12*number(match[2]) + number(match[3]))
	days, part := math.Modf(7*number(match[4]) + number(match[5]) + part*secondsPerMonth/secondsPerDay)
	seconds, part := math.Modf(3600*number(match[6]) + 60*number(match[7]) + part*secondsPerDay)
	// The seconds are cut as text, because a float cannot hold many of them with their nanoseconds.
	whole, fraction, _ := strings.Cut(strings.Replace(match[8], ",", ".", 1), ".")
	part += math.Copysign(number("0."+fraction), number(whole))
	carry, nanos := math.Floor(part), math.Round((part-math.Floor(part))*1e9)
	return dbtype.Duration{
		Months: int64(months), Days: int64(days), Seconds: int64(seconds+number(whole)+carry) + int64(nanos)/1e9, Nanos: int(nanos) % 1e9,
	}, nil
}
