package main

import (
	"net/http"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

// reviewsPerSecond keeps any pod that can reach the port from using up the manager's share of the API server.
const reviewsPerSecond = 20

// onlyAuthorized serves metrics to those whom the API server knows and allows.
func onlyAuthorized(config *rest.Config, client *http.Client) (metricsserver.Filter, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.Burst = reviewsPerSecond, reviewsPerSecond
	filter, err := filters.WithAuthenticationAndAuthorization(config, client)
	return func(_ logr.Logger, metrics http.Handler) (http.Handler, error) {
		// Anyone can send a wrong token, so that is worth no line in the log.
		filtered, err := filter(logr.Discard(), http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			metrics.ServeHTTP(w.(refusal).ResponseWriter, request)
		}))
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { filtered.ServeHTTP(refusal{w}, request) }), err
	}, err
}

// refusal answers as the API server does for a token that is not proved good. The filter would answer 500.
type refusal struct{ http.ResponseWriter }

func (r refusal) WriteHeader(status int) {
	if status == http.StatusInternalServerError {
		status = http.StatusUnauthorized
	}
	r.ResponseWriter.WriteHeader(status)
}
