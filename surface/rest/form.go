package rest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/httpio"
	"github.com/ratstack/ratstack/internal/render"
	"github.com/ratstack/ratstack/internal/textinput"
)

const (
	urlEncoded = "application/x-www-form-urlencoded"
	multipart  = "multipart/form-data"
)

func isForm(mediaType string) bool { return mediaType == urlEncoded || mediaType == multipart }

func (e *endpoint) addForm(values *textinput.Values, r *http.Request, body []byte) error {
	// The body is already within the limit, and a MaxBytesReader lifts ParseForm's own.
	form := &http.Request{Method: r.Method, Header: r.Header, Body: http.MaxBytesReader(nil, io.NopCloser(bytes.NewReader(body)), int64(len(body)))}
	err := form.ParseForm()
	if httpio.MediaType(r) == multipart {
		if err = form.ParseMultipartForm(int64(len(body))); err == nil && len(form.MultipartForm.File) > 0 {
			err = errors.New("it has files")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(form.PostForm)) {
		for _, text := range form.PostForm[name] {
			if text != "" { // A browser sends the boxes that were left empty, too.
				values.Add(textinput.Find(e.spec.Input, name), text)
			}
		}
	}
	return err
}

const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>%[1]s</title>
<style>body{font:1rem/1.6 system-ui,sans-serif;max-width:36rem;margin:15vh auto;padding:0 1rem}p{white-space:pre-wrap}</style>
<h1>%[1]s</h1>
<p>%[2]s</p>
`

func (e *endpoint) replyWithPage(w http.ResponseWriter, output []byte, failure *capability.Error) {
	status, title := http.StatusOK, "Done"
	var text string
	if failure == nil {
		text = render.Output(e.spec, output, e.registry.Logger())
	} else {
		httpio.SetFailureHeaders(w.Header(), failure)
		status, title, text = failure.Code.HTTPStatus(), "That did not work", explain(failure)
	}
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	httpio.Write(w, status, httpio.HTML, fmt.Appendf(nil, page, title, html.EscapeString(text)))
}

func explain(failure *capability.Error) string {
	invalid, ok := errors.AsType[capability.InvalidInputError](failure)
	if !ok {
		return failure.Message
	}
	var lines []string
	for _, problem := range invalid.Problems {
		field := strings.ReplaceAll(strings.TrimPrefix(problem.Path, "/"), "/", ".")
		lines = append(lines, cmp.Or(field, "The request")+" "+problem.Message+".")
	}
	return strings.Join(lines, "\n")
}
