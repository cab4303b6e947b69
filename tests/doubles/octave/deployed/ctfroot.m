function root = ctfroot()
    root = getenv('DOUBLE_CTFROOT');
end
