package main

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

const reviewTimeout = 10 * time.Second

// onlyAuthorized serves metrics to those whom the API server knows and allows. controller-runtime has
// such a filter too, but it links in CEL, gRPC and OpenTelemetry, which cost a tenth of the manager's memory.
func onlyAuthorized(api client.Client) func(*rest.Config, *http.Client) (metricsserver.Filter, error) {
	filter := func(log logr.Logger, metrics http.Handler) (http.Handler, error) {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			switch status, err := review(api, request); {
			case err != nil:
				log.Error(err, "Could not ask the API server who is scraping")
				http.Error(w, http.StatusText(http.StatusInternalServerError), http.StatusInternalServerError)
			case status != http.StatusOK:
				http.Error(w, http.StatusText(status), status)
			default:
				metrics.ServeHTTP(w, request)
			}
		}), nil
	}
	return func(*rest.Config, *http.Client) (metricsserver.Filter, error) { return filter, nil }
}

// review returns the HTTP status that the caller has earned.
func review(api client.Client, request *http.Request) (int, error) {
	ctx, cancel := context.WithTimeout(request.Context(), reviewTimeout)
	defer cancel()
	credentials := strings.Fields(request.Header.Get("Authorization"))
	if len(credentials) != 2 || !strings.EqualFold(credentials[0], "Bearer") {
		return http.StatusUnauthorized, nil
	}
	who := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: credentials[1]}}
	if err := api.Create(ctx, who); err != nil || !who.Status.Authenticated {
		return http.StatusUnauthorized, err
	}
	user := who.Status.User
	may := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		NonResourceAttributes: &authorizationv1.NonResourceAttributes{Verb: strings.ToLower(request.Method), Path: request.URL.Path},
	}}
	for key, values := range user.Extra {
		may.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	if err := api.Create(ctx, may); err != nil || !may.Status.Allowed {
		return http.StatusForbidden, err
	}
	return http.StatusOK, nil
}
