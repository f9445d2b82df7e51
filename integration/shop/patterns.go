//go:build integration

package main

import "github.com/ratstack/ratstack/capability"

// spellings has patterns that JavaScript would refuse, or read otherwise, as they are written.
// MCP clients compile the output's, and check each result against them.
type spellings struct {
	AnyCase  string `json:"anyCase" pattern:"(?i)^kilo$" example:"KiLo"`
	Letters  string `json:"letters" pattern:"^\\pL+$" example:"größe𐐀"`
	Script   string `json:"script" pattern:"^\\p{Greek}+$" example:"λόγος"`
	Posix    string `json:"posix" pattern:"^[[:alpha:]]+[[:^digit:]]$" example:"abc!"`
	Named    string `json:"named" pattern:"\\A(?P<year>\\d{4})\\z" example:"2026"`
	Literal  string `json:"literal" pattern:"^\\Q1+1\\E\\-\\_$" example:"1+1-_"`
	Braces   string `json:"braces" pattern:"^{a}]$" example:"{a}]"`
	Range    string `json:"range" pattern:"^[\\w-.]+$" example:"a-b.c"`
	Boundary string `json:"boundary" pattern:"^a\\b?$" example:"a"`
	Lines    string `json:"lines" pattern:"(?m)^a$\\n^b$" example:"a\nb"`
	Paired   string `json:"paired" pattern:"^[\\x{DC00}-\\x{E000}]$" example:"\ue000"`
	NoSpace  string `json:"noSpace" pattern:"^\\S+$" example:"no\u00a0break"`
	NotSpace string `json:"notSpace" pattern:"^[^@\\s]+$" example:"wide\u3000space"`
	Dot      string `json:"dot" pattern:"^.+$" example:"a\rb"`
}

func patterns() []capability.Capability {
	return []capability.Capability{
		capability.Contract[spellings, spellings]{Name: "echoPatterns", Description: "Repeat texts that fit Go's patterns."}.Implement(echo),
	}
}
