package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestLinksLeadToHeadings(t *testing.T) {
	anchored := regexp.MustCompile(`\]\(([\w/-]+\.md)?#([^)]+)\)`)
	heading := regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	anchors := map[string]bool{}
	for _, page := range manual(t) {
		for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(readFile(t, page), ""), -1) {
			anchors[page+"#"+strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")] = true
		}
	}
	for _, page := range manual(t) {
		for _, match := range anchored.FindAllStringSubmatch(readFile(t, page), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if !anchors[target+"#"+match[2]] {
				t.Errorf("%s: %s has no heading #%s", page, target, match[2])
			}
		}
	}
}

func TestTheREADMENamesEveryPage(t *testing.T) {
	readme := readFile(t, "../../README.md")
	for _, page := range manual(t) {
		if name := filepath.Base(page); name != "README.md" && !strings.Contains(readme, "](docs/"+name+")") {
			t.Errorf("the README does not link to %s", name)
		}
	}
}
