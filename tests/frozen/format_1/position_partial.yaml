hands: [[red 5/?, blue 7/?], [?/pink 2, ?], 4]
discard_pile: [red 3/?, 12]
