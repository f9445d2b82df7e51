//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
	"strings"
	"unicode"
)

// unwrap blanks a Markdown fence around the whole code, and a #! line. Lines keep their numbers.
func unwrap(code string) string {
	code = unfence(code)
	if start := strings.TrimSpace(code); strings.HasPrefix(start, "#!") {
		return strings.Replace(code, "#!", "//", 1)
	}
	return code
}

func unfence(code string) string {
	block := strings.TrimSpace(code)
	for _, mark := range []string{"`", "~"} {
		fence := block[:len(block)-len(strings.TrimLeft(block, mark))]
		inside, closed := strings.CutSuffix(block[len(fence):], fence)
		if len(fence) < 3 || !closed {
			continue
		}
		if first, _, found := strings.Cut(inside, "\n"); found && isLanguage(strings.TrimSpace(first)) {
			inside = inside[len(first):]
		}
		blankLines, _, _ := strings.Cut(code, fence)
		return blankLines + inside
	}
	return code
}

func isLanguage(word string) bool {
	return word != "" && word == firstWord(word) && unicode.IsLetter(rune(word[0]))
}

// leftoverMarkdown refuses backticks that JavaScript would misread as template literals.
func leftoverMarkdown(source string) *syntaxError {
	if before, _, found := strings.Cut("\n"+source, "\n```"); found && strings.LastIndex(before, "/*") <= strings.LastIndex(before, "*/") {
		return &syntaxError{
			message:  "SyntaxError: A Markdown fence is not closed, or has text outside it. Send only the code.",
			position: position{line: strings.Count(before, "\n") + 1},
		}
	}
	text := strings.TrimSpace(source)
	if strings.Count(text, "`") == 2 && text[0] == '`' && text[len(text)-1] == '`' && !strings.Contains(text, "${") {
		return &syntaxError{
			message:  "SyntaxError: The code is inside backticks, which make it a string. Send it without them.",
			position: position{line: lastLine(source[:strings.IndexByte(source, '`')+1])},
		}
	}
	return nil
}
