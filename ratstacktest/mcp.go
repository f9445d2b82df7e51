package ratstacktest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/ratstack/ratstack"
	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/rawjson"
)

// Stdio uses the revision with a handshake, and HTTP the one without, so that a case meets both.
const (
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":` +
		`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"ratstacktest","version":"1"}}}` + "\n"
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n"
	sessionless = "2026-07-28"
	requestMeta = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"` + sessionless + `","io.modelcontextprotocol/clientCapabilities":{}}`
)

func toolCall(spec *capability.Spec, input, meta string) string {
	if input != "" {
		input = `,"arguments":` + strings.NewReplacer("\n", " ", "\r", " ").Replace(input)
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":%q%s%s},"id":1}`, spec.Name, input, meta)
}

func (a *App) viaMCPStdio(ctx context.Context, spec *capability.Spec, input string) (Reply, error) {
	stdin, requests := io.Pipe()
	responses, stdout := io.Pipe()
	var stderr strings.Builder
	go func() {
		args := []string{"mcp", fmt.Sprintf("--code-mode=%t", spec.Meta)}
		a.Instance.Run(ctx, args, ratstack.Streams{In: stdin, Out: stdout, Err: &stderr})
		_, _ = stdin.Close(), stdout.Close() // A pipe's Close cannot fail.
	}()
	lines := bufio.NewReader(responses)
	// If the server ends early, the missing response says so.
	_, _ = io.WriteString(requests, initialize)
	_, _ = lines.ReadString('\n')
	_, _ = io.WriteString(requests, initialized+toolCall(spec, input, "")+"\n")
	_ = requests.Close()
	response, _ := io.ReadAll(lines)
	if len(response) == 0 {
		return Reply{}, fmt.Errorf("mcp ended with no response: %s", &stderr)
	}
	return toolResult(spec, response)
}

func (a *App) viaMCPHTTP(ctx context.Context, spec *capability.Spec, input string) (Reply, error) {
	path := "/mcp"
	if spec.Meta {
		path = "/mcp/code"
	}
	reply, err := a.post(ctx, path, toolCall(spec, input, requestMeta), map[string]string{
		"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": sessionless, "Mcp-Method": "tools/call", "Mcp-Name": spec.Name,
	})
	if err != nil {
		return Reply{}, err
	}
	return toolResult(spec, reply.body)
}

func toolResult(spec *capability.Spec, response []byte) (Reply, error) {
	result := rawjson.Members(rawjson.Members(response).Get("result"))
	blocks := rawjson.Items(result.Get("content"))
	if len(blocks) != 1 {
		return Reply{}, fmt.Errorf("not a tool result with one block: %.500s", response)
	}
	text, structured := []byte(rawjson.Text(rawjson.Members(blocks[0]).Get("text"))), result.Get("structuredContent")
	switch {
	case string(result.Get("isError")) == "true":
		return failed(text, func(*capability.Error) bool { return structured == nil })
	case !sameJSON(structured, text):
		return Reply{}, fmt.Errorf("structuredContent and the text differ: %.500s", response)
	case !spec.Output.IsObject():
		return Reply{Output: rawjson.Members(structured).Get("result")}, nil
	}
	return Reply{Output: structured}, nil
}
