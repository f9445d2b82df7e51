// Command nodehost serves POST /execute with a fresh Node child for each run. Its argument is the node binary.
// It is the least that such a host can do: it validates nothing and sets no limits.
package main

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/bench/internal/peer"
	"github.com/ratstack/ratstack/bench/internal/shop"
)

//go:embed runner.js
var runner string

type host struct{ node, permissionFlag string }

type call struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
}

type run struct {
	Result jsontext.Value `json:"result"`
	Logs   []string       `json:"logs"`
	Calls  []call         `json:"calls"`
}

func main() {
	h := host{os.Args[1], "--permission"}
	if exec.Command(h.node, h.permissionFlag, "--version").Run() != nil {
		h.permissionFlag = "--experimental-permission" // Its name in Node 20.
	}
	peer.Serve(h)
}

func (h host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var program struct {
		Code string `json:"code"`
	}
	var outcome run
	err := json.UnmarshalRead(r.Body, &program)
	if err == nil {
		outcome, err = h.execute(r.Context(), program.Code)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, outcome)
}

func (h host) execute(ctx context.Context, code string) (run, error) {
	child := exec.Command(h.node, h.permissionFlag, "--no-warnings", "--eval", runner)
	child.Env = []string{}
	stdin, err := child.StdinPipe()
	if err != nil {
		return run{}, err
	}
	stdout, err := child.StdoutPipe()
	if err != nil {
		return run{}, err
	}
	if err := child.Start(); err != nil {
		return run{}, err
	}
	// The answer does not wait for Node to wind down.
	defer func() {
		go func() {
			_ = child.Process.Kill()
			_ = child.Wait()
		}()
	}()
	return converse(ctx, code, stdin, stdout)
}

// converse sends the program, then answers its tool calls until its result comes.
func converse(ctx context.Context, code string, stdin io.Writer, stdout io.Reader) (run, error) {
	to, from := jsontext.NewEncoder(stdin), jsontext.NewDecoder(stdout)
	var outcome run
	err := json.MarshalEncode(to, code)
	for err == nil {
		var message struct {
			Tool  string         `json:"tool"`
			Value jsontext.Value `json:"value"`
		}
		if err := json.UnmarshalDecode(from, &message); err != nil {
			return run{}, err
		}
		switch message.Tool {
		case "":
			outcome.Result = message.Value
			return outcome, nil
		case "createOrder":
			err = answer(ctx, to, message.Value, shop.DefaultOrder(), shop.CreateOrder)
		case "listProducts":
			err = answer(ctx, to, message.Value, shop.Page{}, shop.ListProducts)
		default:
			err = fmt.Errorf("there is no tool %q", message.Tool)
		}
		outcome.Calls = append(outcome.Calls, call{message.Tool, err == nil})
	}
	return run{}, err
}

func answer[In, Out any](ctx context.Context, to *jsontext.Encoder, input jsontext.Value, in In, handler func(context.Context, In) (Out, error)) error {
	if err := json.Unmarshal(input, &in); err != nil {
		return err
	}
	out, err := handler(ctx, in)
	if err != nil {
		return err
	}
	return json.MarshalEncode(to, out)
}
