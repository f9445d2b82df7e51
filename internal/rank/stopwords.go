package rank

import (
	"strings"
	"sync"
)

// stopWords are English words that carry grammar or courtesy and no topic,
// spelt as fold leaves them. Words that tell operations apart (get, list, all,
// up, off, before) are absent on purpose: rarity weighs those.
var stopWords = sync.OnceValue(func() map[string]bool {
	const (
		determiners = `a an the this that these those some any each every either neither both such
			another other much many more most few several own same`
		pronouns = `i me my mine myself we us our ours ourselves you your yours yourself yourselves
			he him his himself she her hers herself it its itself they them their theirs themselves
			someone something anyone anything everyone everything`
		questions   = `what which who whom whose when where why how whether`
		auxiliaries = `am is are was were be been being have has had having do does did doing
			can cannot could may might must shall should will would ought`
		contractions = `i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he'd he'll
			she'd she'll it'll they're they've they'd they'll isn't aren't wasn't weren't haven't hasn't
			hadn't don't doesn't didn't can't couldn't shouldn't won't wouldn't mustn't`
		prepositions = `about across along among around as at by during for from in into of on onto
			per through to toward towards upon via with within without`
		conjunctions = `and or but nor so yet if then than because although though while unless
			however therefore`
		adverbs  = `also just very really quite rather too only even still here there not no`
		courtesy = `please kindly thanks thank hello hi hey`
	)
	set := map[string]bool{}
	for _, group := range []string{
		determiners, pronouns, questions, auxiliaries, contractions, prepositions, conjunctions, adverbs, courtesy,
	} {
		for word := range strings.FieldsSeq(group) {
			set[word] = true
		}
	}
	return set
})
