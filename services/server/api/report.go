package api

import (
	"cmp"
	"mime"
	"net/http"
	"net/url"
	"time"

	"github.com/fleetline/fleetline/queries/answer/overview"
	"github.com/fleetline/fleetline/queries/answer/report"
	"github.com/fleetline/fleetline/services/internal/hint"
	"github.com/fleetline/fleetline/services/server/render"
)

// CannotTellHeader holds a report's cannotTell, percent-encoded, whatever its format.
const CannotTellHeader = "Fleetline-Cannot-Tell"

// report takes the acknowledged problems as a POST's body, in place of the service's own.
func (s *server) report(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	asked := report.Request{
		Period: p.period(s.Report.Location()), Clusters: overview.Clusters{Cluster: p.text("cluster"), Label: p.text("label")},
		OwnerLabel: p.text("ownerLabel"),
	}
	format, links := cmp.Or(p.choice("format", render.Names), "json"), p.links(request)
	source := hint.Source(p.text("commandFlags"))
	if source != "" && request.Method == http.MethodGet {
		p.refuse("commandFlags changes the commands that readers paste, which only a POST may")
	}
	if err := p.check(); err != nil {
		return err
	}
	body, err := readBody(w, request, report.MaxAcknowledgedBytes)
	if err != nil {
		return err
	}
	if len(body) > 0 {
		entries, err := report.ParseAcknowledgements(body)
		if err != nil {
			return newError(CodeBadRequest, "the acknowledged problems are wrong: %s", err)
		}
		asked.Acknowledged = append([]report.Acknowledgement{}, entries...)
	}
	document, err := s.Report.Make(request.Context(), s.Store, asked)
	if err != nil {
		return err
	}
	document.URL, document.Source = cmp.Or(links, document.URL), source
	file, err := render.Formats[format].Render(document)
	if err != nil {
		return err
	}
	if document.CannotTell != "" {
		w.Header().Set(CannotTellHeader, url.PathEscape(document.CannotTell))
	}
	w.Header().Set("Content-Type", render.Formats[format].ContentType)
	w.Header().Set("Content-Disposition",
		mime.FormatMediaType("inline", map[string]string{"filename": render.FileName(asked.Period, format)}))
	w.Header().Set("Content-Security-Policy", render.Policy+"; frame-ancestors 'self'")
	_, err = w.Write(file)
	return err
}

// period is a week or a range, and by default the last whole week.
func (p *params) period(zone *time.Location) (period report.Period) {
	week, window, err := p.text("week"), p.window(), error(nil)
	if name := p.text("zone"); name != "" {
		zone, err = report.Zone(name)
	}
	switch ranged := !window.Since.IsZero() || !window.Until.IsZero(); {
	case err != nil:
	case ranged && (week != "" || window.Since.IsZero()):
		p.refuse("give a week, or since with or without until")
	case ranged:
		period, err = report.Range(window.Since, cmp.Or(window.Until, time.Now().Truncate(time.Second)), zone)
	case week != "":
		period, err = report.ParseWeek(week, zone)
	default:
		period = report.LastWholeWeek(time.Now().In(zone))
	}
	if err != nil {
		p.refuse("%s", err)
	}
	return period
}

// links is where a report's links lead. Anyone can make a browser send a GET, so that may name no other site.
func (p *params) links(request *http.Request) string {
	links, err := render.ParseURL(p.text("url"))
	address, _ := url.Parse(links) // It has been parsed once.
	switch {
	case err != nil:
		p.refuse("url is wrong; %s", err)
	case links != "" && request.Method == http.MethodGet && address.Host != request.Host:
		p.refuse("url names another host than this one, which only a POST may")
	}
	return links
}
