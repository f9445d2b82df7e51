package rank

import (
	"math"
	"slices"
	"strings"
)

// These outrank any sum of terms.
const (
	exactNameScore = math.MaxFloat32
	nameScore      = exactNameScore / 2
)

// Query asks for one page of matches.
type Query struct {
	// Text is what to look for. A blank one matches every document.
	Text string
	// Offset is how many matches to skip, and Limit the most to return.
	// At zero or below, none is skipped and there is no limit.
	Offset, Limit int
	// Keep hides the documents that it refuses from the page and the total. Nil keeps all.
	Keep func(document int) bool
}

// Search returns a page of indices into the documents, best first with ties in
// document order, and the number of matches on all pages.
func (x *Index) Search(q Query) (page []int, total int) {
	offset, limit := min(max(q.Offset, 0), len(x.names)), len(x.names)
	if q.Limit > 0 {
		limit = min(q.Limit, limit)
	}
	best := podium{places: offset + limit, toBeat: math.MaxUint64}
	for document, score := range x.scores(strings.TrimSpace(q.Text)) {
		if score > 0 && (q.Keep == nil || q.Keep(document)) {
			total++
			best.offer(newMatch(document, score))
		}
	}
	best.settle()
	for _, m := range best.matches[min(offset, len(best.matches)):] {
		page = append(page, m.document())
	}
	return page, total
}

// scores gives each document's score, which is zero if it does not match.
func (x *Index) scores(text string) []float32 {
	if text == "" {
		return slices.Repeat([]float32{1}, len(x.names))
	}
	scores := make([]float32, len(x.names))
	for _, term := range queryTerms(text) {
		if id, known := x.termIDs[term]; known {
			for _, p := range x.postings[id] {
				scores[p.document] += p.worth
			}
		}
	}
	for _, document := range x.namedBy(text) {
		scores[document] = nameScore
		if normalize(x.names[document]) == normalize(text) {
			scores[document] = exactNameScore
		}
	}
	return scores
}

// namedBy returns the documents that text names, by itself or after a qualifier, as in tools.whoAmI.
func (x *Index) namedBy(text string) []int {
	if named := x.named[nameKey(text)]; named != nil || strings.Contains(text, " ") {
		return named
	}
	_, name, _ := strings.Cut(text, ".")
	return x.named[nameKey(name)]
}

// A match packs a score and a document so that the better match is the smaller
// number: the bits of positive floats sort as the floats do. Deep pages sort
// every match, and plain numbers sort much faster than structs.
type match uint64

func newMatch(document int, score float32) match {
	return match(^math.Float32bits(score))<<32 | match(document)
}

func (m match) document() int { return int(uint32(m)) }

// A podium keeps the best matches, without sorting the many that stand no chance.
type podium struct {
	places  int
	matches []match
	toBeat  match
}

func (p *podium) offer(m match) {
	if m > p.toBeat {
		return
	}
	if p.matches = append(p.matches, m); len(p.matches) == 2*p.places {
		p.settle()
		p.toBeat = p.matches[p.places-1]
	}
}

// settle sorts the matches and drops those without a place.
func (p *podium) settle() {
	slices.Sort(p.matches)
	p.matches = p.matches[:min(p.places, len(p.matches))]
}
