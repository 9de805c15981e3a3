package admission

import "strings"

// patterns says in words what each pattern of the CRDs asks for. A test finds any that is missing.
var patterns = map[string]string{
	`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`:                                   "a name of lower-case letters, digits and inner dashes",
	`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`: "a name of lower-case letters, digits, and inner dashes and dots",
	`^[a-z0-9]+(-[a-z0-9]+)*$`:                                          "a namespace's short name, of lower-case letters, digits and single inner dashes",
	`^([0-9]+-)*[0-9]*[a-z][a-z0-9]*(-[a-z0-9]+)*$`:                     "a port's name such as http, with a letter in it; a number goes in port",
	`^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$`:                     "a label value: letters, digits, and inner dashes, underscores and dots",
	`^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`:                        "made of letters, digits, and inner dashes, underscores and dots",
	`^[A-Za-z0-9][-A-Za-z0-9_.:]*$`:                                     "a ClusterRole's name, of letters, digits, dashes, underscores, dots and colons",
	`^[A-Za-z0-9][-A-Za-z0-9_.+]*$`:                                     "a name such as stable or 1.2.3, of letters, digits, dashes, underscores, dots and plus signs",
	`^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$`:                                "a Secret's key, of letters, digits, dashes, underscores and dots",
	`^[-A-Za-z0-9.]+$`:                                                  "made of letters, digits, dashes and dots",
	`^[-a-z0-9.:]+$`:                                                    "made of lower-case letters, digits, dashes, dots and colons",
	`^[0-9.,]* ?[A-Za-z]*$`:                                             "an amount such as 20, 500m, 8G or 8Gi",
	`^\S.*@[^\s<>]+$`:                                                   "an email address",
	`^https?://[^\s/?#@]+(/[^\s?#]*)?$`:                                 "a URL such as https://vault.example.com, with no user, query or fragment",
	`^([-a-z0-9.]|[{](tenant|namespace)[}])*$`:                          "a class's name, of lower-case letters, digits, dashes, dots, {tenant} and {namespace}",
	`^([-a-z0-9.]+/)?([-A-Za-z0-9_.]|[{](tenant|namespace)[}])+$`:       "a taint's key such as example.com/team, which may hold {tenant} or {namespace}",

	`^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?|([A-Za-z0-9][-A-Za-z0-9_.]{0,9})?[{](tenant|namespace)[}])?$`:      "a label value, or {tenant} or {namespace} after at most 10 characters of one",
	`^2[0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$`: "a time with its zone, such as 2030-01-31T18:00:00Z",
}

// inWords replaces the API server's "should match '...'".
func inWords(detail string) string {
	_, pattern, _ := strings.Cut(detail, " should match '")
	if words, known := patterns[strings.TrimSuffix(pattern, "'")]; known {
		return "must be " + words
	}
	return detail
}
