package rpc

import (
	"encoding/base64"
	"fmt"
	"net/http"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/httpio"
	"github.com/ratstack/ratstack/internal/rawjson"
)

// FailureType is the type of an error's one detail, whose value is the failure object as JSON.
const FailureType = "ratstack.Failure"

const unimplemented = "unimplemented"

func writeError(w http.ResponseWriter, code string, failure *capability.Error) {
	httpio.SetFailureHeaders(w.Header(), failure)
	httpio.Write(w, status(code, failure), httpio.JSON, fmt.Appendf(nil, `{"code":%q,"message":%s,"details":[{"type":%q,"value":%q}]}`,
		code, rawjson.String(failure.Message), FailureType, base64.RawStdEncoding.EncodeToString(failure.JSON())))
}

// status is the one that Connect gives the code. For most it is the same as on REST.
func status(code string, failure *capability.Error) int {
	switch code {
	case unimplemented:
		return http.StatusNotImplemented
	case capability.Failed.ConnectCode():
		return http.StatusBadRequest
	case capability.TooLarge.ConnectCode():
		return http.StatusTooManyRequests
	}
	return failure.Code.HTTPStatus()
}
