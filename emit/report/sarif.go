package report

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// object is a JSON object of the Static Analysis Results Interchange Format, 2.1.0.
type object = map[string]any

// sarifRules holds a rule for each verdict.
var sarifRules = []struct{ verdict, description string }{
	{"parallel", "The iterations of the loop can run in any order."},
	{"conditional", "The iterations of the loop can run in any order when a run-time test passes."},
	{"partial", "Only a part of the loop's body can run in parallel."},
	{"serial", "The loop stays serial."},
}

// weightyShare is the part of the work from which a loop that threads cannot have is a warning.
const weightyShare = 0.05

// SARIF returns a log with a result for each loop, the most work first.
func (r *Report) SARIF() []byte {
	var rules []object
	for _, rule := range sarifRules {
		rules = append(rules, object{
			"id": rule.verdict + "-loop", "shortDescription": sarifText(rule.description),
			"defaultConfiguration": object{"level": "note"},
		})
	}
	results := []object{}
	for _, n := range r.nests {
		for _, loop := range n.loops {
			results = append(results, sarifResult(loop))
		}
	}
	return encoded(object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":       object{"driver": object{"name": "restructure", "rules": rules}},
			"columnKind": "unicodeCodePoints",
			"results":    results,
		}},
	})
}

func sarifResult(loop *listedLoop) object {
	text, related := []string{loop.headline()}, []object{}
	for _, fact := range loop.facts() {
		text = append(text, fact.Label+": "+fact.Text)
	}
	if seen := loop.observation(); seen != nil {
		text = append(text, "watched: "+seen.Message)
		if seen.Hint != "" {
			text = append(text, "hint: "+seen.Hint)
		}
		text = append(text, seen.Assertions...)
	}
	relate := func(path string, line int, message string) {
		location := sarifLocation(path, line, line)
		location["id"] = len(related) + 1
		location["message"] = sarifText(message)
		related = append(related, location)
	}
	for _, reason := range loop.worthSaying() {
		text = append(text, reason.Message+reason.details())
		if reason.Hint != "" {
			text = append(text, "hint: "+reason.Hint)
		}
		for _, end := range reason.References {
			relate(end.path(), end.Line, end.Access+": "+end.Text)
		}
		if len(reason.References) == 0 && len(reason.Lines) > 0 {
			relate(loop.path(), reason.Lines[0], reason.Message)
		}
	}
	location := sarifLocation(loop.path(), loop.Line, loop.LastLine)
	location["logicalLocations"] = []object{{"name": cmp.Or(loop.Unit, "main program"), "kind": "function"}}
	level := "note"
	isHeldBack := loop.Verdict == "serial" && !loop.nest.calledOnThreads &&
		!slices.ContainsFunc(loop.nest.loops, func(l *listedLoop) bool { return hasThreads(l.Actions) })
	if isHeldBack && loop.Work >= weightyShare {
		level = "warning"
	}
	return object{
		"ruleId": loop.Verdict + "-loop", "level": level, "rank": 100 * loop.Work,
		"message":   sarifText(strings.Join(text, "\n")),
		"locations": []object{location}, "relatedLocations": related, "properties": object{"actions": loop.Actions},
	}
}

// sarifEscapes keeps a C subscript from being read as a link.
var sarifEscapes = strings.NewReplacer("[", `\[`, "]", `\]`)

func sarifText(text string) object {
	if strings.Contains(text, "](") {
		text = sarifEscapes.Replace(text)
	}
	return object{"text": text}
}

func sarifLocation(path string, first, last int) object {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(path))}
	if filepath.IsAbs(path) {
		uri.Scheme = "file"
	}
	return object{"physicalLocation": object{
		"artifactLocation": object{"uri": uri.String()},
		"region":           object{"startLine": max(first, 1), "endLine": max(last, 1)},
	}}
}
