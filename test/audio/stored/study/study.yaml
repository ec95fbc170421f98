learners: [bayes, ucb1-informed]
vocabulary: states.yaml
robots: [{name: ours, voice: spot}]
opening_survey: {title: About you, items: [{id: age, ask: Your age, choices: [young, old]}]}
closing_survey: {title: How was it}
consent: {title: A study, text: It is voluntary., agree: I agree, decline: I decline}
declined: {title: Declined}
before: {title: Before}
first_run: {title: First}
second_run: {title: Second}
after: {title: After}
thanks: {title: Thank you}
leaving: {title: Leave, stay: Stay, keep: Keep, erase: Erase}
left: {title: Left}
