package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/gpudsp/gpudsp/cluster/internal/servertest"
	"github.com/gpudsp/gpudsp/internal/cli"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

func TestTLSAndAPIKeys(t *testing.T) {
	// The server refuses every call, and says which key it was given.
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/grpc")
		w.Header().Set("Grpc-Status", "7")
		w.Header().Set("Grpc-Message", "refused "+r.Header.Get("Authorization"))
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	t.Chdir(t.TempDir())
	writePEM(t, "ca.pem", "CERTIFICATE", server.Certificate().Raw)
	Check(t, os.WriteFile("a.toml", []byte("[profile.a]\napi_key = 'file'\ntls.server_ca_cert_path = 'ca.pem'\n"), 0o600))

	for _, c := range []struct{ flags, variable, want string }{
		{"--tls-ca-path ca.pem --api-key flag", "variable", "refused Bearer flag"},
		{"--config-file a.toml --profile a", "variable", "refused Bearer variable"},
		{"--config-file a.toml --profile a", "", "refused Bearer file"},
		{"--api-key flag", "", "unknown authority"},
		{"--tls-ca-path ca.pem --tls-server-name other", "", "not other"},
		{"--tls-cert-path ca.pem", "", "other must be present"},
	} {
		t.Run(c.want, func(t *testing.T) {
			if servertest.Isolate(t); c.variable != "" {
				t.Setenv("TEMPORAL_API_KEY", c.variable)
			}
			var notes strings.Builder
			args := strings.Fields(fmt.Sprintf("survey a --temporal %s %s", server.Listener.Addr(), c.flags))
			if status := cli.Execute(t.Context(), newRoot(), args, io.Discard, &notes); status != cli.ExitFailure || !strings.Contains(notes.String(), c.want) {
				t.Errorf("%s: status %d, and %s", c.flags, status, &notes)
			}
		})
	}
}
