format: 1
deck: [10/strike, double/1, 3/3]
