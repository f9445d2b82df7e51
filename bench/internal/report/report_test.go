package report

import "testing"

func TestMedian(t *testing.T) {
	for want, samples := range map[float64][]float64{7: {7}, 2: {9, 1, 2}, 2.5: {100, 2, 1, 3}} {
		if got := Median(samples); got != want {
			t.Errorf("Median(%v) = %v, want %v", samples, got, want)
		}
	}
}

func TestUnitsKeepThreeDigits(t *testing.T) {
	for n, want := range map[float64]string{999: "999 ns", 999.6: "1 µs", 45_649: "45.6 µs", 2.5e9: "2.5 s"} {
		if got := Nanoseconds(n); got != want {
			t.Errorf("Nanoseconds(%v) = %q, want %q", n, got, want)
		}
	}
}

func TestRatioIsToTheBestPeerAndNeverTheFloor(t *testing.T) {
	ours, slow, fast, floor := Contender{"ours", Ours}, Contender{"slow", Peer}, Contender{"fast", Peer}, Contender{"floor", Floor}
	got := Table([]Contender{ours, slow, fast, floor}, []Row{
		{"ahead", Bytes, map[Contender][]float64{ours: {12, 8, 10}, slow: {90}, fast: {25}, floor: {1}}},
		{"behind", Bytes, map[Contender][]float64{ours: {3000}, slow: {100}}},
		{"alone", Bytes, map[Contender][]float64{ours: {5}}},
	})
	const want = `| Work | ours | slow | fast | floor | Best peer ÷ ours |
| --- | ---: | ---: | ---: | ---: | ---: |
| ahead | 10 B ±20% | 90 B ±0% | 25 B ±0% | 1 B ±0% | 2.50x |
| behind | 3 kB ±0% | 100 B ±0% |  |  | 0.033x |
| alone | 5 B ±0% |  |  |  |  |
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
