from whyso.interfaces.main import run

run()
