package harness

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
)

// Request is what a request to the API server asks for.
type Request struct {
	request.RequestInfo
	DryRun bool
	// Continues says that it asks for a further page of a list.
	Continues bool
}

// IsWrite reports a change to an object, leaving out Events, leases and reviews.
func (r Request) IsWrite() bool {
	return r.IsResourceRequest && !r.DryRun && !slices.Contains([]string{"get", "list", "watch"}, r.Verb) &&
		!slices.Contains([]string{"events", "leases", "tokenreviews", "subjectaccessreviews"}, r.Resource)
}

func (r Request) String() string { return r.Verb + " " + r.Path }

// Interceptor handles a request in the proxy's place. It may pass it on to next.
type Interceptor func(asked Request, w http.ResponseWriter, r *http.Request, next http.Handler)

// Proxy stands between a client and the API server, to record requests and to inject faults.
type Proxy struct {
	server *httptest.Server
	next   http.Handler

	mu          sync.Mutex
	requests    []Request
	interceptor Interceptor
	watches     map[*http.Request]context.CancelFunc
}

var requestInfos = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

// StartProxy starts a proxy that passes on its clients' own credentials.
func (c *Cluster) StartProxy() (*Proxy, error) {
	target, err := url.Parse(c.Config.Host)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(c.Config))
	if err != nil {
		return nil, err
	}
	silent := log.New(io.Discard, "", 0)
	p := &Proxy{watches: map[*http.Request]context.CancelFunc{}, next: &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: transport, FlushInterval: -1, ErrorLog: silent,
	}}
	p.server = httptest.NewUnstartedServer(p)
	p.server.EnableHTTP2, p.server.Config.ErrorLog = true, silent
	p.server.StartTLS()
	return p, nil
}

// Through returns config pointed at the proxy.
func (p *Proxy) Through(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.Host = p.server.URL
	config.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	return config
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	info, err := requestInfos.NewRequestInfo(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	asked := Request{*info, r.URL.Query().Has("dryRun"), r.URL.Query().Get("continue") != ""}
	ctx, cut := context.WithCancel(r.Context())
	defer cut()
	p.mu.Lock()
	p.requests = append(p.requests, asked)
	interceptor := p.interceptor
	if asked.Verb == "watch" {
		p.watches[r] = cut
	}
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.watches, r)
	}()
	if interceptor == nil {
		p.next.ServeHTTP(w, r.WithContext(ctx))
	} else {
		interceptor(asked, w, r.WithContext(ctx), p.next)
	}
}

// Intercept sets the interceptor for later requests; nil passes all on.
func (p *Proxy) Intercept(interceptor Interceptor) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.interceptor = interceptor
}

// CutWatches breaks every open watch.
func (p *Proxy) CutWatches() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, cut := range p.watches {
		cut()
	}
}

// Requests returns the requests so far that match.
func (p *Proxy) Requests(matches func(Request) bool) []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.requests), func(r Request) bool { return !matches(r) })
}

// Stop ends the proxy.
func (p *Proxy) Stop() {
	p.server.CloseClientConnections()
	p.server.Close()
}

// Refuse answers as the API server does when it fails a request.
func Refuse(w http.ResponseWriter, code int32, reason metav1.StatusReason) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(code))
	_ = json.NewEncoder(w).Encode(metav1.Status{ // The client may have gone.
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: code, Reason: reason, Message: "injected fault",
	})
}
