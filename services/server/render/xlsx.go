package render

import (
	"bytes"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// Columns are as wide as their text, within these numbers of characters.
const (
	narrowest = 10
	widest    = 60
)

// writeXLSX gives each section a sheet. Text goes in as a string, which a spreadsheet never evaluates.
func writeXLSX(out *bytes.Buffer, d Document) error {
	book := excelize.NewFile()
	defer book.Close()
	heading, headingErr := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	dated, datedErr := book.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd hh:mm:ss")})
	sheets := d.sheets()
	err := errors.Join(headingErr, datedErr, book.SetSheetName(book.GetSheetName(0), sheets[0].name))
	for _, s := range sheets {
		err = errors.Join(err, s.addTo(book, heading, dated))
		if s.name == "histogram" && len(s.rows) > 0 {
			err = errors.Join(err, s.addChart(book))
		}
	}
	if err != nil {
		return err
	}
	return book.Write(out)
}

func (s *sheet) addTo(book *excelize.File, heading, dated int) error {
	_, err := book.NewSheet(s.name)
	err = errors.Join(err, book.SetSheetRow(s.name, "A1", &s.columns), book.SetRowStyle(s.name, 1, 1, heading),
		book.SetPanes(s.name, &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
	for i, title := range s.columns {
		column, _ := excelize.ColumnNumberToName(i + 1) // There are few.
		width := max(narrowest, len(title))
		for j, row := range s.rows {
			at, text := fmt.Sprint(column, j+2), cellText(row[i])
			if width = max(width, utf8.RuneCountInString(text)); text == "" {
				continue
			}
			switch value := row[i].(type) {
			case link:
				err = errors.Join(err, book.SetCellStr(s.name, at, text))
				// Beyond the format's limit on links, an address is only text.
				if j < excelize.TotalSheetHyperlinks {
					err = errors.Join(err, book.SetCellHyperLink(s.name, at, text, "External"))
				}
			case time.Time:
				err = errors.Join(err, book.SetCellValue(s.name, at, value), book.SetCellStyle(s.name, at, at, dated))
			default:
				err = errors.Join(err, book.SetCellValue(s.name, at, value))
			}
		}
		err = errors.Join(err, book.SetColWidth(s.name, column, column, float64(min(width, widest)+2)))
	}
	return err
}

func (s *sheet) addChart(book *excelize.File) error {
	cells := func(column string) string { return fmt.Sprintf("%s!$%s$2:$%[2]s$%d", s.name, column, len(s.rows)+1) }
	chart := &excelize.Chart{Type: excelize.ColStacked, Dimension: excelize.ChartDimension{Width: 760, Height: 380}}
	for _, column := range []string{"B", "C", "D"} {
		chart.Series = append(chart.Series,
			excelize.ChartSeries{Name: fmt.Sprintf("%s!$%s$1", s.name, column), Categories: cells("A"), Values: cells(column)})
	}
	return book.AddChart(s.name, "H2", chart)
}
