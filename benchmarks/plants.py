"""Model-written complaints for the simulations to plant, each subject in several wordings."""

COMPLAINTS = {
    "rust": [
        "It arrived covered in rust.",
        "The metal started rusting within a week.",
        "Mine was rusty right out of the box.",
        "There are ugly rust spots all over it.",
        "It rusted after a few days.",
        "The rust on this thing is terrible.",
    ],
    "smell": [
        "It smells awful.",
        "There is a horrible chemical smell.",
        "The odor gave the whole room a stink.",
        "Mine stinks like burnt rubber.",
        "A nasty smell comes off it.",
        "It reeks of glue.",
    ],
    "delivery": [
        "Shipping took over a month.",
        "The delivery was three weeks late.",
        "It arrived very late.",
        "Terribly slow shipping this time.",
        "The courier lost my parcel twice.",
        "I waited ages for it to be delivered.",
    ],
    "counterfeit": [
        "I was sent a fake.",
        "This one is a counterfeit.",
        "It is not the genuine article.",
        "What I received is a cheap knockoff.",
        "Beware, these are fakes.",
        "The one I got is clearly fake.",
    ],
    "packaging": [
        "The box was crushed.",
        "The packaging was torn open.",
        "It came in a soaked and dented box.",
        "Poor packaging with no padding at all.",
        "The package was badly damaged.",
        "It was packed carelessly.",
    ],
    "service": [
        "Customer service never answered me.",
        "Their support was rude and useless.",
        "They refused to give me a refund.",
        "The customer service is dreadful.",
        "Support ignored three of my emails.",
        "The warranty was not honored.",
    ],
}
