package rpc

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"

	"github.com/ratstack/ratstack/capability"
)

func TestAnErrorIsWrittenAsConnectWritesIt(t *testing.T) {
	request := httptest.NewRequest(http.MethodPost, "/", nil)
	request.Header.Set("Content-Type", "application/json")
	for _, code := range capability.Failed.Enum() {
		failure := &capability.Error{Tag: "T", Code: code, Message: "a \"b\"", Data: []byte("{}")}
		var connectCode connect.Code
		if err := connectCode.UnmarshalText([]byte(code.ConnectCode())); err != nil {
			t.Fatal(err)
		}
		ours, theirs := httptest.NewRecorder(), httptest.NewRecorder()
		writeError(ours, code.ConnectCode(), failure)
		detail := &connect.ErrorDetail{Type: FailureType, Value: failure.JSON()}
		err := connecthttp.NewErrorWriter().Write(theirs, request, connect.NewError(connectCode, failure.Message).WithDetail(detail))
		if err != nil || ours.Code != theirs.Code || ours.Body.String() != theirs.Body.String() {
			t.Errorf("we write %d %s\nConnect %d %s, %v", ours.Code, ours.Body, theirs.Code, theirs.Body, err)
		}
	}
}
