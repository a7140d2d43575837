// It exists so that the extension shows in Chrome's list of targets, which gives the tests its id.
