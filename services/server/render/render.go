// Package render writes the weekly report in each of its formats. Text from clusters stays text in all of them.
package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/queries/answer/report"
	"github.com/fleetline/fleetline/services/internal/hint"
)

// Document is a report with the address that its links lead to.
type Document struct {
	report.Report
	// URL is where readers reach the web timeline. Without it an example is given by its ID.
	URL string
	// Source is the store that the next steps' commands ask. Without it they ask the service at URL.
	Source hint.Source
}

// pointed returns the document with Source in its commands.
func (d Document) pointed() Document {
	source := cmp.Or(d.Source, hint.Server(d.URL))
	d.CannotTell, d.Stuck = source.Message(d.CannotTell), slices.Clone(d.Stuck)
	for i := range d.Stuck {
		stalls := slices.Clone(d.Stuck[i].Stalls)
		for j := range stalls {
			stalls[j].NextStep = source.Step(stalls[j].NextStep)
		}
		d.Stuck[i].Stalls = stalls
	}
	return d
}

// Format is one way to write a report.
type Format struct {
	ContentType string
	write       func(*bytes.Buffer, Document) error
}

// Names lists the formats, which are also their files' extensions.
var Names = []string{"html", "md", "csv", "json", "xlsx"}

// Formats has each by its name.
var Formats = map[string]Format{
	"html": {"text/html; charset=utf-8", writeHTML},
	"md":   {"text/markdown; charset=utf-8", writeMarkdown},
	"csv":  {"text/csv; charset=utf-8", writeCSV},
	"json": {"application/json", writeJSON},
	"xlsx": {"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", writeXLSX},
}

// Render returns the file.
func (f Format) Render(d Document) ([]byte, error) {
	var file bytes.Buffer
	err := f.write(&file, d.pointed())
	return file.Bytes(), err
}

func writeJSON(out *bytes.Buffer, d Document) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(d.Report)
}

// FileName is the same for the same period.
func FileName(p report.Period, format string) string {
	name := p.Week
	if name == "" {
		name = p.Since.Format("20060102T1504") + "-" + p.Until.Format("20060102T1504")
	}
	return "fleetline-" + name + "." + format
}

// ParseURL checks an address for links, and spells it so that it can stand in any format.
func ParseURL(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" || address.User != nil ||
		strings.ContainsAny(text, "?#<>|\"`\\ ") {
		return "", errors.New("give the address of Fleetline's front page, like https://fleetline.example.com")
	}
	return strings.TrimRight(address.String(), "/"), nil
}

// Link leads to a finding's page, and is empty without a URL.
func (d Document) Link(id string) string {
	if d.URL == "" {
		return ""
	}
	return d.URL + "/findings/" + url.PathEscape(id)
}
