function id = submit(~, workers, common)
    % As in MathWorks' plugin, each word of the arguments becomes a line of the submit file.
    lines = [{'executable=/bin/true', 'hold=true', 'initialdir=/'}, strsplit(common, ' '), {'queue'}];
    if workers > 1
        lines = [{'universe=parallel', sprintf('machine_count=%d', workers)}, lines];
    end
    setenv('DOUBLE_SUBMIT', strjoin(lines, char(10)));
    [status, printed] = system('echo "$DOUBLE_SUBMIT" | condor_submit -terse 2>&1');
    assert(status == 0, printed);
    id = char(regexp(printed, '(\d+\.0) - ', 'tokens', 'once'));
end
