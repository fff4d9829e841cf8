package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpudsp/gpudsp/cluster/internal/servertest"
	"github.com/gpudsp/gpudsp/internal/cli"
	. "github.com/gpudsp/gpudsp/internal/devtest"
)

// A watcher keeps what is written, and calls a function after each write.
type watcher struct {
	text  strings.Builder
	mu    sync.Mutex
	after func(text string)
}

func (w *watcher) Write(b []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.text.Write(b); w.after != nil {
		w.after(w.text.String())
	}
	return len(b), nil
}

func writePEM(t *testing.T, file, kind string, der []byte) {
	Check(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
}

// newClientCertificate writes a self-signed certificate to name.pem, and its key to name.key.
func newClientCertificate(t *testing.T, name string) *x509.Certificate {
	public, private, err := ed25519.GenerateKey(nil)
	Check(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	der := Must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	writePEM(t, name+".pem", "CERTIFICATE", der)
	writePEM(t, name+".key", "PRIVATE KEY", Must(x509.MarshalPKCS8PrivateKey(private)))
	return Must(x509.ParseCertificate(der))
}

// startGateway stands in front of a development server, which has no TLS of its own. It passes on only the calls
// that have a certain client certificate and API key. It writes its own certificate to ca.pem, and returns its address.
func startGateway(t *testing.T, server string, client *x509.Certificate, key string) string {
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	proxy, quiet := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server}), log.New(io.Discard, "", 0)
	proxy.Transport, proxy.ErrorLog = transport, quiet
	// A refusal is a status in the headers, which gRPC takes only if they end the stream. So they must not be flushed.
	gateway := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer "+key {
			proxy.ServeHTTP(struct{ http.ResponseWriter }{w}, r)
			return
		}
		w.Header().Set("Content-Type", "application/grpc")
		w.Header().Set("Grpc-Status", "16")
		w.Header().Set("Grpc-Message", "wrong API key")
	}))
	gateway.EnableHTTP2, gateway.Config.ErrorLog = true, quiet
	gateway.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	gateway.TLS.ClientCAs.AddCert(client)
	gateway.StartTLS()
	t.Cleanup(gateway.Close)
	t.Cleanup(gateway.CloseClientConnections)
	writePEM(t, "ca.pem", "CERTIFICATE", gateway.Certificate().Raw)
	return gateway.Listener.Addr().String()
}

func TestAJobWithAClientCertificateAndAnAPIKey(t *testing.T) {
	server, _ := servertest.Start(t)
	t.Chdir(t.TempDir())
	address := startGateway(t, server, newClientCertificate(t, "known"), "secret")
	newClientCertificate(t, "stranger")
	Check(t, os.WriteFile("a.ci8", make([]byte, 2*2046*3), 0o600))
	Check(t, os.WriteFile("a.toml", []byte(`[profile.default]
address = '`+address+`'
api_key = 'secret'
tls = {server_ca_cert_path = 'ca.pem', client_cert_path = 'known.pem', client_key_path = 'known.key'}
`), 0o600))
	const worker, survey = "worker --root . --device cpu ", "survey a.ci8 --rate 2.046M --signal gps-l1ca --prn 1 --every 1ms --json "
	run := func(ctx context.Context, line string) (status int, stdout, stderr string) {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		var out, notes watcher
		status = cli.Execute(ctx, newRoot(), strings.Fields(line), &out, &notes)
		return status, out.text.String(), notes.text.String()
	}
	flags := "--temporal " + address + " --tls-ca-path ca.pem "
	const known = "--tls-cert-path known.pem --tls-key-path known.key "

	for more, want := range map[string]string{
		known:                     "wrong API key",
		known + "--api-key wrong": "wrong API key",
		"--api-key secret":        "cannot use Temporal",
		"--api-key secret --tls-cert-path stranger.pem --tls-key-path stranger.key": "cannot use Temporal",
		"--api-key secret --tls-cert-path known.pem --tls-key-path stranger.key":    "does not match",
		"--config-file a.toml --tls=false":                                          "cannot use Temporal",
		"--config-file a.toml --namespace absent":                                   "absent is not found",
	} {
		for _, command := range []string{worker, survey} {
			if status, _, notes := run(t.Context(), command+flags+more); status != cli.ExitFailure || !strings.Contains(notes, want) || strings.Contains(notes, "secret") {
				t.Errorf("%s%s: exit status %d, and %s", command, more, status, notes)
			}
		}
	}

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if status, _, notes := run(ctx, worker+"--config-file a.toml"); status != cli.ExitOK {
			t.Errorf("the worker ended with status %d, and %s", status, notes)
		}
	}()
	check := func(line string) {
		if status, out, notes := run(t.Context(), survey+"--sums 1 "+line); status != cli.ExitOK || strings.Count(out, "\n") != 3 {
			t.Errorf("%s: exit status %d, and %s%s", line, status, out, notes)
		}
	}
	check(flags + known + "--api-key secret")
	for name, value := range map[string]string{
		"ADDRESS": address, "API_KEY": "secret", "TLS_SERVER_CA_CERT_PATH": "ca.pem", "TLS_CLIENT_CERT_PATH": "known.pem", "TLS_CLIENT_KEY_PATH": "known.key",
	} {
		t.Setenv("TEMPORAL_"+name, value)
	}
	check("")
	stop()
	<-stopped
}
