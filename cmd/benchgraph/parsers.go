package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/docker/go-units"

	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/loadflags"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

//nolint:unparam // A parser has this form.
func lowerCase[T ~string](text string) (T, error) { return T(strings.ToLower(text)), nil }

func parseStorageMode(name string) (results.StorageMode, error) {
	short := map[string]results.StorageMode{"transactional": results.Transactional, "analytical": results.Analytical, "on-disk": results.OnDisk}
	return cmp.Or(short[strings.ToLower(name)], results.StorageMode(strings.ToUpper(name))), nil
}

func parseDatabases(names string) ([]string, error) {
	// mgbench's default names the database that every Memgraph has and no Neo4j does.
	if names == "" || names == "memgraph" {
		return nil, nil
	}
	return strings.Split(strings.ReplaceAll(names, " ", ""), ","), nil
}

func parseCPUs(text string) (choice bench.CPUChoice, err error) {
	choice.Given = true
	if text != "" && text != "all" {
		choice.CPUs, err = loadflags.ParseCPUs(text)
	}
	return choice, err
}

func parseSize(text string) (int64, error) {
	size, err := units.RAMInBytes(cmp.Or(text, "0"))
	if err != nil {
		return 0, fmt.Errorf("%q is not a size such as 4GiB", text)
	}
	return size, nil
}

// parseWait reads a time above zero.
func parseWait(text string) (time.Duration, error) {
	d, err := loadflags.ParseDuration(text)
	if err == nil && d == 0 {
		err = errors.New("must be above 0")
	}
	return d, err
}

func parseWarmUp(text string) (bench.WarmUp, error) {
	if d, _ := time.ParseDuration(text); d > 0 {
		return bench.WarmUp(d.String()), nil
	}
	w, err := loadflags.OneOf(bench.Steady, bench.Cold, bench.Hot, bench.Vulcanic)(text)
	if err != nil {
		err = fmt.Errorf("%w (a time such as 2m also works)", err)
	}
	return w, err
}

func parseObjective(text string) (results.Threshold, error) {
	objective, err := results.ParseThreshold(text)
	if err == nil && objective.Metric.HigherIsBetter() {
		err = errors.New("the search varies throughput, so its objective is on latency, errors or RAM")
	}
	return objective, err
}

func checkClientLanguage(language string) error {
	if language != "cpp" {
		return errors.New("there is only the built-in client; --client driver sends the queries through the official driver")
	}
	return nil
}

func words(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

// mixParser reads the numbers of a mix.
func mixParser(numbers int, meaning string) func(string) ([]int, error) {
	return func(text string) (mix []int, err error) {
		for _, word := range words(text) {
			n, err := strconv.Atoi(word)
			if err != nil {
				return nil, fmt.Errorf("%q is not a whole number: write the count and each percentage as one, as in 5000 30 40 10 20", word)
			}
			mix = append(mix, n)
		}
		if len(mix) != numbers {
			return nil, fmt.Errorf("want %d numbers, and got %d: %s", numbers, len(mix), meaning)
		}
		_, err = querygen.ParseMix(mix)
		return mix, err
	}
}

// parseLabels reads NAME=VALUE,NAME=VALUE, as kubectl writes them.
func parseLabels(text string) (map[string]string, error) {
	labels := map[string]string{}
	for _, pair := range words(text) {
		name, value, found := strings.Cut(pair, "=")
		if _, twice := labels[name]; !found || name == "" || twice {
			return nil, errors.New("want NAME=VALUE pairs with commas between them, and each name once")
		}
		labels[name] = value
	}
	return labels, nil
}
