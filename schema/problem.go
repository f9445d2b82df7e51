package schema

import (
	"fmt"
	"strings"
)

// MaxProblems is how many problems one input reports.
const MaxProblems = 100

// A Problem is one thing wrong with a value. Its message never quotes the value.
type Problem struct {
	Path    string `json:"path" doc:"JSON Pointer to the value"`
	Message string `json:"message"`
}

func (p Problem) String() string {
	if p.Path == "" {
		return p.Message
	}
	return p.Path + " " + p.Message
}

// Problems is the error for a value that breaks its schema.
type Problems []Problem

// Error gives the first few problems.
func (ps Problems) Error() string {
	const mostShown = 3
	var parts []string
	for _, p := range ps[:min(len(ps), mostShown)] {
		parts = append(parts, p.String())
	}
	if len(ps) > mostShown {
		parts = append(parts, fmt.Sprintf("and %d more", len(ps)-mostShown))
	}
	return strings.Join(parts, "; ")
}

// A TooDeepError is the error for a value that nests past the limit.
type TooDeepError struct {
	Limit int
}

func (e TooDeepError) Error() string { return fmt.Sprintf("nests more than %d levels deep", e.Limit) }
