package results

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/phrase"
)

// Path is the key as a selector: dataset/variant/group/query, without the parts that it lacks.
func (k Key) Path() string {
	return strings.TrimRight(k.Dataset+"/"+k.Variant+"/"+k.Group+"/"+k.Query, "/")
}

// Name is the key for people: its path and what sets it apart from a plain isolated run.
// It leaves out the target, the workers and the warm-up; Names adds those where they vary.
func (k Key) Name() string { return k.nameWith("("+k.MixWords()+")", SettingName) }

// SettingName is the name by which the manual knows an item of Variables, which are stored under mgbench's names.
func SettingName(stored string) string {
	if stored == "time-depended-execution" {
		return "duration"
	}
	return stored
}

// MixWords says what a mix holds, as in "500 queries: 30% write, 70% read". It is empty without one.
func (k Key) MixWords() string {
	kinds := []string{"write", "read", "update", "analytical", "under test"}
	if len(k.Mix) < 2 || len(k.Mix) > 1+len(kinds) {
		return joinNumbers(k.Mix, " ")
	}
	var shares []string
	for i, share := range k.Mix[1:] {
		if share != 0 {
			shares = append(shares, strconv.Itoa(share)+"% "+kinds[i])
		}
	}
	return phrase.Counted(k.Mix[0], "query") + ": " + strings.Join(shares, ", ")
}

func (k Key) nameWith(mix string, spell func(variable string) string) string {
	parts := []string{k.Path()}
	if len(k.Mix) > 0 {
		parts = append(parts, string(k.Mode), mix)
	}
	if len(k.Only) > 0 {
		parts = append(parts, "only="+strings.Join(k.Only, ","))
	}
	if k.Stream != "" {
		parts = append(parts, "stream="+k.Stream)
	}
	if k.Part != "" {
		parts = append(parts, "query="+k.Part)
	}
	if k.Rate != (Rate{}) {
		parts = append(parts, "rate="+rateName(k.Rate))
	}
	if k.StorageMode != "" && k.StorageMode != Transactional {
		parts = append(parts, strings.ToLower(string(k.StorageMode)))
	}
	if k.Authorized {
		parts = append(parts, "authorized")
	}
	for _, name := range slices.Sorted(maps.Keys(k.Variables)) {
		parts = append(parts, spell(name)+"="+k.Variables[name])
	}
	return strings.Join(parts, " ")
}

// StableName is unique on a target and, unlike those of Names, does not depend on what else was measured.
func (k Key) StableName() string {
	name := k.nameWith(joinNumbers(k.Mix, " "), func(stored string) string { return stored })
	if k.Workers != 0 {
		name += " workers=" + strconv.Itoa(k.Workers)
	}
	if k.WarmUp != "" {
		name += " warm-up=" + k.WarmUp
	}
	return name
}

// Names returns the name of each key, with the workers, warm-up and target where the keys differ in them.
func Names(keys []Key) []string {
	var workers, warmUps, targets bool
	var first Key
	for _, k := range keys {
		if k.Mode == "" { // a dataset's own figures
			continue
		}
		if first.Mode == "" {
			first = k
		}
		workers = workers || k.Workers != first.Workers
		warmUps = warmUps || k.WarmUp != first.WarmUp
		targets = targets || k.Target != first.Target
	}
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = k.Name()
		if workers && k.Workers != 0 {
			names[i] += " workers=" + strconv.Itoa(k.Workers)
		}
		if warmUps && k.Mode != "" {
			names[i] += " warm-up=" + k.WarmUp
		}
		if targets {
			names[i] += " on " + k.Target
		}
	}
	return names
}

// ID is the same for two keys exactly when they differ in nothing but the target.
// It is for matching, not for showing or storing.
func (k Key) ID() string {
	id := make([]byte, 0, 160)
	field := func(text string) {
		id = append(append(strconv.AppendInt(id, int64(len(text)), 10), ':'), text...)
	}
	for _, text := range [...]string{
		k.Dataset, k.Variant, k.Group, k.Query, string(k.Mode), joinNumbers(k.Mix, "_"), strconv.Itoa(k.Workers),
		rateName(k.Rate), k.WarmUp, string(k.StorageMode), strconv.FormatBool(k.Authorized), k.Part, k.Stream, strings.Join(k.Only, "/"),
	} {
		field(text)
	}
	for _, name := range slices.Sorted(maps.Keys(k.Variables)) {
		field(name)
		field(k.Variables[name])
	}
	return string(id)
}

// Key names the dataset's own figures, such as its import time. Its Mode is empty.
func (d Dataset) Key() Key {
	return Key{Target: d.Target, Dataset: d.Name, Variant: d.Variant, StorageMode: d.StorageMode}
}

func rateName(r Rate) string {
	name := strconv.FormatFloat(r.QPS, 'f', -1, 64)
	if r.RampTo != 0 {
		name += ".." + strconv.FormatFloat(r.RampTo, 'f', -1, 64)
	}
	if r.Poisson {
		name += ",poisson"
	}
	return name
}

func joinNumbers(numbers []int, separator string) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.Itoa(n)
	}
	return strings.Join(texts, separator)
}
