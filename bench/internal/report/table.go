package report

import (
	"fmt"
	"slices"
	"strings"
)

// A Role is a contender's part in the ratio.
type Role int

// The roles.
const (
	Peer Role = iota
	Ours
	Floor // It does none of the work, so it is shown and not compared.
)

// A Contender is a column.
type Contender struct {
	Name string
	Role Role
}

// A Row is one figure, of which less is better, with a sample from each round for each contender.
type Row struct {
	Label   string
	Unit    Unit
	Samples map[Contender][]float64
}

// Table writes the rows in Markdown.
func Table(columns []Contender, rows []Row) string {
	header := []string{"Work"}
	for _, contender := range columns {
		header = append(header, contender.Name)
	}
	lines := []string{line(append(header, "Best peer ÷ ours")), "| --- |" + strings.Repeat(" ---: |", len(header)) + "\n"}
	for _, row := range rows {
		lines = append(lines, line(row.cells(columns)))
	}
	return strings.Join(lines, "")
}

func line(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func (r Row) cells(columns []Contender) []string {
	cells := []string{r.Label}
	for _, contender := range columns {
		cell := ""
		if samples := r.Samples[contender]; samples != nil {
			cell = fmt.Sprintf("%s ±%.0f%%", r.Unit(Median(samples)), 100*spread(samples))
		}
		cells = append(cells, cell)
	}
	return append(cells, r.ratio())
}

func (r Row) ratio() string {
	medians := map[Role][]float64{}
	for contender, samples := range r.Samples {
		medians[contender.Role] = append(medians[contender.Role], Median(samples))
	}
	if medians[Peer] == nil {
		return ""
	}
	ratio := slices.Min(medians[Peer]) / medians[Ours][0]
	if ratio < 0.1 {
		return fmt.Sprintf("%.2gx", ratio)
	}
	return fmt.Sprintf("%.2fx", ratio)
}
