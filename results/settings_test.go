package results_test

import (
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/benchgraph/benchgraph/results"
)

func TestEveryFieldIsDeclaredAsASetting(t *testing.T) {
	type lister interface{ List() results.SettingList }
	for _, base := range []lister{results.Host{}, results.Info{Place: results.External}, results.Settings{}} {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(base)) {
			if field.Name == "Caveats" {
				continue
			}
			changed := reflect.New(reflect.TypeOf(base)).Elem()
			changed.Set(reflect.ValueOf(base))
			changed.FieldByIndex(field.Index).Set(someValue(field.Type))
			if slices.Equal(changed.Interface().(lister).List(), base.List()) {
				t.Errorf("%T.%s is not declared in List", base, field.Name)
			}
		}
	}
}

func someValue(of reflect.Type) reflect.Value {
	switch of.Kind() {
	case reflect.Bool:
		return reflect.ValueOf(true)
	case reflect.String:
		return reflect.ValueOf("x").Convert(of)
	case reflect.Slice:
		return reflect.Append(reflect.Zero(of), someValue(of.Elem()))
	case reflect.Map:
		m := reflect.MakeMap(of)
		m.SetMapIndex(someValue(of.Key()), someValue(of.Elem()))
		return m
	}
	return reflect.ValueOf(1).Convert(of)
}

func TestCountsAreTheSameFromBuildToBuild(t *testing.T) {
	old := results.Info{Vendor: "memgraph", Place: results.Native, Version: "1", Build: "a", Source: "old/memgraph"}
	next := results.Info{Vendor: "memgraph", Place: results.Native, Version: "2", Build: "b", BuildType: "Release", Settings: map[string]string{"new": "1"}}
	if !slices.Equal(old.List().Affecting(results.AffectsCount), next.List().Affecting(results.AffectsCount)) {
		t.Error("another build gets another count")
	}
	if got := old.List().Affecting(results.AffectsResume).Changed(next.List().Affecting(results.AffectsResume)); got != "build" {
		t.Errorf("a run on another build is stopped by %q", got)
	}
}

func TestReadersLinkNoDriverAndNoContainers(t *testing.T) {
	linked, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "../compare").Output()
	if err != nil {
		t.Fatal(err)
	}
	if found := regexp.MustCompile(`(?m)^.*(neo4j|redis|docker|moby|k8s\.io|/runners|/internal/load$).*$`).FindAll(linked, -1); found != nil {
		t.Errorf("results and compare link %s", found)
	}
}
