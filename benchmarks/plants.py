"""Model-written complaints for the simulations to plant, each subject in ten wordings."""

_COMPLAINTS = """
insects
There were dead bugs inside the box.
I found a cockroach in the package.
It arrived crawling with ants.
Little insects fell out when I unwrapped it.
Mine came with live beetles in it, disgusting.
Opened the parcel and it was full of bugs.
Some kind of larvae were stuck in the wrapping.
A spider's nest was inside the packaging.
The carton was infested.
Who ships a product with insects in it?

used
This was sold as new but is clearly used.
I got somebody else's return.
Mine had fingerprints and wear from a previous owner.
It is obviously second hand.
Paid for new and received a refurbished one.
The seal was broken and it had been played before.
They sent me a used item.
Not new as advertised, someone had it before me.
It looks like an old display model, not a new one.
An open-box unit passed off as brand new.

language
The manual is only in Chinese.
There are no English instructions.
The booklet came in a language I cannot read.
All the directions are in German.
I had to use a translator app to read the guide.
The instruction sheet has every language except English.
Documentation is in Japanese only, useless to me.
Why is the user guide not in English?
The leaflet is written in a foreign language.
No English manual was included.

customs
I had to pay an import fee on delivery.
Customs charged me extra to release it.
Nobody warned me about the duty charges.
The courier demanded import tax at the door.
A surprise customs bill doubled the cost.
I was hit with tariffs that the listing never mentioned.
They made me pay border fees before handing it over.
Import duties were not included and cost a fortune.
Unexpected customs charges came with it.
It cost twenty more in duty.

rash
It gave me a rash.
My skin broke out where it touches.
I had an allergic reaction to the material.
My hands itch for hours after using it.
It left red welts on my arm.
The coating irritates my skin badly.
I came up in hives from handling it.
Caused dermatitis on my fingers.
My neck gets red and itchy from it.
Whatever it is made of makes my skin burn.

pestering
The seller keeps emailing me for a review.
They offered me a gift card for five stars.
I was pestered to change my rating.
A card in the box tries to bribe you for good feedback.
The vendor harassed me to remove my review.
Constant messages begging for a positive review.
They promised a refund only if I delete my bad review.
I hate being nagged to leave five stars.
The company tried to pay me for a better rating.
Six emails so far asking me to rate it.

registration
You have to create an account before it works.
It forces you to register online.
I could not use it without signing up on their website.
Mandatory registration is ridiculous.
Why must I make a login just to use this?
It is locked until you give them your email.
They require an online account to activate it.
Useless unless you sign up with the maker.
I resent being made to register it.
It demands a user account for no reason.

sparks
It sparks when I plug it in.
Mine started smoking and nearly caught fire.
I got an electric shock from it.
The plug melted and scorched the outlet.
It shorted out with a bang and a flash.
Smoke came out of it on the first day.
This thing is a fire hazard.
It burst into flames on my desk.
There were sparks and a burning smell.
It tripped my breaker and blackened the socket.

logo
The logo is printed upside down.
The brand name is misspelled on the front.
The lettering on mine is crooked.
The printed label is smudged and unreadable.
There is a typo in the text printed on it.
The graphics are misprinted.
The writing on it is blurry and off centre.
They put the badge on backwards.
Sloppy printing, half the letters are missing.
The markings are printed in the wrong place.

twice
I was charged twice for one order.
They billed my card two times.
There is a duplicate charge on my statement.
The payment was taken double.
I paid for one and they took the money again.
Two charges appeared for a single item.
My account was debited a second time.
They double billed me.
The same amount left my bank twice.
I got an extra charge for the same purchase.
"""
COMPLAINTS = {
    subject: wordings
    for subject, *wordings in map(str.splitlines, _COMPLAINTS.strip().split("\n\n"))
}
