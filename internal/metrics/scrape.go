package metrics

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
)

// scrape sends the gauges of one scrape. The registry holds them all until the last has come, which is the
// manager's peak of memory. Labels are over half of that, so series with an equal label share one copy of it.
type scrape struct {
	out    chan<- prometheus.Metric
	mu     sync.Mutex
	labels map[[2]string]*dto.LabelPair
}

func newScrape(out chan<- prometheus.Metric) *scrape {
	return &scrape{out: out, labels: map[[2]string]*dto.LabelPair{}}
}

func (s *scrape) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	s.out <- series{prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...), s}
}

func (s *scrape) share(labels []*dto.LabelPair) []*dto.LabelPair {
	s.mu.Lock()
	defer s.mu.Unlock()
	shared := make([]*dto.LabelPair, len(labels))
	for i, label := range labels {
		key := [2]string{label.GetName(), label.GetValue()}
		if s.labels[key] == nil {
			s.labels[key] = label
		}
		shared[i] = s.labels[key]
	}
	return shared
}

type series struct {
	prometheus.Metric
	of *scrape
}

func (s series) Write(written *dto.Metric) error {
	err := s.Metric.Write(written)
	written.Label = s.of.share(written.Label)
	return err
}
